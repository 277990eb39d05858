/* What the host and the runner agree on. Both compile this file.
 *
 * A number is unsigned LEB128 of 32 bits. A signed one is doubled first, and inverted if negative.
 * A text is its length and then its bytes.
 */
#ifndef LOCKSTEP_WIRE_H_
#define LOCKSTEP_WIRE_H_

#include "lockstep_port.h"

#define LOCKSTEP_WIRE_VERSION 1

/* A frame is MARK, a kind, a serial number, a payload, the CRC-32 of those three, and MARK. Inside
 * it, a MARK or an ESCAPE is sent as ESCAPE and its inverse. Whatever else is on the line is noise.
 *
 * The device answers each frame with one of the same serial number, and a repeated frame with the
 * same answer. So the host needs only to send a frame again until it has the answer. */
enum { LOCKSTEP_MARK = 0xc0, LOCKSTEP_ESCAPE = 0xdb, LOCKSTEP_PAYLOAD_BYTES = 256 };
enum {
  LOCKSTEP_HELLO = 1, /* from the host: asks for the greeting */
  LOCKSTEP_BEGIN,     /* the first bytes of a program */
  LOCKSTEP_MORE,      /* its next bytes, if any are left; asks for more of the answer */
  LOCKSTEP_FRESH,     /* from the device: it has just started, and awaits a HELLO */
  LOCKSTEP_PART,      /* bytes of the answer, perhaps none yet */
  LOCKSTEP_DONE       /* its last bytes */
};

static inline uint32_t lockstep_crc(uint32_t crc, uint8_t byte) {
  crc = ~crc ^ byte;
  for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xedb88320u;
  return ~crc;
}
#define LOCKSTEP_CRC_OF_A_FRAME 0x2144df1cu /* whatever ends in its own CRC has this one */

/* The greeting is these numbers, and then these texts. */
enum {
  LOCKSTEP_SAYS_WIRE_VERSION,
  LOCKSTEP_SAYS_PORT_VERSION, /* 0 if there is no port */
  LOCKSTEP_SAYS_ARENA,
  LOCKSTEP_SAYS_ALIGNMENT,
  LOCKSTEP_SAYS_OVERREAD,
  LOCKSTEP_SAYS_HIDDEN_STATE,
  LOCKSTEP_SAYS_FUNCTIONS, /* 1 for query, 2 for invoke and 4 for reset */
  LOCKSTEP_SAYS_EMULATED,
  LOCKSTEP_SAYS_GUARDS,
  LOCKSTEP_GREETING_NUMBERS
};
/* name, chip, compiler, flags, scope, profile, the device's name, its build_id, and for a port of
 * version 3 or later its paths */

/* A program is one case. It starts with five numbers: the placement, and how many parts, buffers,
 * results and bytes of script it has. Each buffer is its size, its flags and, unless it is WRITTEN,
 * its bytes. Then comes the script, which is run twice. */
enum { LOCKSTEP_AT_END, LOCKSTEP_AT_START, LOCKSTEP_AT_ODD };
enum { LOCKSTEP_ELEMENT_LOG2 = 3, LOCKSTEP_WRITTEN = 4, LOCKSTEP_NO_OVERREAD = 8 };
/* The port's own memory has the first two numbers among the buffers, and is not sent. */
enum { LOCKSTEP_PERSISTENT, LOCKSTEP_SCRATCH, LOCKSTEP_FIRST_BUFFER };

enum {
  /* For the operator and each part, its words and its tensors; then the derived words. Each list
   * ends in 0. A word is its place plus 1, and its signed value. A tensor is its place plus 1, its
   * type, rank and constant (as bits 0-3, 4-7 and 8), its sizes, the bits of its scale and its
   * signed zero point. */
  LOCKSTEP_OPERATOR = 1,
  LOCKSTEP_POINT,      /* part plus 1 (or 0), a tensor's place, a buffer */
  LOCKSTEP_PREPARE,    /* calls query and prepare */
  LOCKSTEP_RESET,      /* calls reset, if the port has one */
  LOCKSTEP_CLEAR,      /* a buffer, a byte: fills it, if the port has no reset */
  LOCKSTEP_POISON,     /* a buffer */
  LOCKSTEP_COPY,       /* to a buffer, from a buffer */
  LOCKSTEP_OPEN_STATE, /* declines the case if the port hides its state */
  LOCKSTEP_INVOKE,
  LOCKSTEP_SEND,       /* a buffer, as the next result */
  LOCKSTEP_SEND_STATE, /* likewise, unless the port hides its state */
  LOCKSTEP_POINT_ARRAY /* the place of one of the channels' arrays, a buffer */
};

/* The answer has an entry for each result of each pass, and then the end. */
enum {
  LOCKSTEP_VALUE = 1, /* its bytes follow */
  LOCKSTEP_SAME,      /* as in the first pass */
  LOCKSTEP_HIDDEN,
  LOCKSTEP_END /* the numbers of a lockstep_report follow, then its cause and its paths as texts */
};

enum {
  LOCKSTEP_COMPLETED,
  LOCKSTEP_RETURNED, /* `call` returned the status `value` */
  LOCKSTEP_HIDES_STATE,
  LOCKSTEP_NO_ROOM,     /* for `value` bytes more */
  LOCKSTEP_STRAY_WRITE, /* at the offset `value` from `buffer` */
  LOCKSTEP_CHANGED,     /* `buffer`, which is an input */
  LOCKSTEP_FAULTED,     /* at `pc`; `value` is an offset from `buffer`, or else the address */
  LOCKSTEP_BAD_PROGRAM
};
enum {
  LOCKSTEP_IN_RUNNER,
  LOCKSTEP_IN_QUERY,
  LOCKSTEP_IN_PREPARE,
  LOCKSTEP_IN_RESET,
  LOCKSTEP_IN_INVOKE
};
enum { LOCKSTEP_NO_BUFFER = 0x3fff, LOCKSTEP_MAX_PATHS = 4 };

typedef struct lockstep_report {
  uint32_t ending, call, buffer, value, pc;
  uint32_t stack, scratch, persistent; /* the most bytes, in any call */
  uint32_t laps;                       /* of all the invocations of the first pass */
} lockstep_report;

/* Where a lockstep_op has its tensors and its other words, whatever the size of a pointer. */
#define LOCKSTEP_AT(member) offsetof(lockstep_op, member)
/* NOLINTBEGIN(bugprone-macro-parentheses): the name of a member cannot take them. */
#define LOCKSTEP_GATE_AT(gate)                                                                  \
  LOCKSTEP_AT(gate.w), LOCKSTEP_AT(gate.r), LOCKSTEP_AT(gate.bias), LOCKSTEP_AT(gate.peephole), \
      LOCKSTEP_AT(gate.norm)
/* NOLINTEND(bugprone-macro-parentheses) */
static const uint16_t lockstep_tensor_places[] = {LOCKSTEP_AT(add.a),
                                                  LOCKSTEP_AT(add.b),
                                                  LOCKSTEP_AT(add.y),
                                                  LOCKSTEP_AT(sequence.x),
                                                  LOCKSTEP_AT(sequence.y),
                                                  LOCKSTEP_AT(sequence.h),
                                                  LOCKSTEP_GATE_AT(rnn),
                                                  LOCKSTEP_GATE_AT(lstm.gates[0]),
                                                  LOCKSTEP_GATE_AT(lstm.gates[1]),
                                                  LOCKSTEP_GATE_AT(lstm.gates[2]),
                                                  LOCKSTEP_GATE_AT(lstm.gates[3]),
                                                  LOCKSTEP_AT(lstm.projection),
                                                  LOCKSTEP_AT(lstm.projection_bias),
                                                  LOCKSTEP_AT(lstm.c),
                                                  LOCKSTEP_AT(direction.aux),
                                                  LOCKSTEP_AT(direction.aux_w[0]),
                                                  LOCKSTEP_AT(direction.aux_w[1]),
                                                  LOCKSTEP_AT(direction.aux_w[2]),
                                                  LOCKSTEP_AT(direction.aux_w[3]),
                                                  LOCKSTEP_AT(dense.x),
                                                  LOCKSTEP_AT(dense.w),
                                                  LOCKSTEP_AT(dense.bias),
                                                  LOCKSTEP_AT(dense.y),
                                                  LOCKSTEP_AT(unary.a),
                                                  LOCKSTEP_AT(unary.y)};

static const uint16_t lockstep_array_places[] = {
    LOCKSTEP_AT(channels.scales), LOCKSTEP_AT(channels.zero_points),
    LOCKSTEP_AT(channels.multipliers), LOCKSTEP_AT(channels.shifts)};
static const uint16_t lockstep_word_places[] = {LOCKSTEP_AT(mode),
                                                LOCKSTEP_AT(activation),
                                                LOCKSTEP_AT(sequence.batch),
                                                LOCKSTEP_AT(sequence.steps),
                                                LOCKSTEP_AT(sequence.inputs),
                                                LOCKSTEP_AT(sequence.cells),
                                                LOCKSTEP_AT(sequence.outputs),
                                                LOCKSTEP_AT(sequence.time_major),
                                                LOCKSTEP_AT(rnn.unit),
                                                LOCKSTEP_AT(lstm.gates[0].unit),
                                                LOCKSTEP_AT(lstm.gates[1].unit),
                                                LOCKSTEP_AT(lstm.gates[2].unit),
                                                LOCKSTEP_AT(lstm.gates[3].unit),
                                                LOCKSTEP_AT(lstm.cifg),
                                                LOCKSTEP_AT(lstm.cell_clip),
                                                LOCKSTEP_AT(lstm.proj_clip),
                                                LOCKSTEP_AT(lstm.hidden_scale),
                                                LOCKSTEP_AT(lstm.hidden_zero_point),
                                                LOCKSTEP_AT(direction.backward),
                                                LOCKSTEP_AT(direction.y_offset),
                                                LOCKSTEP_AT(dense.rows),
                                                LOCKSTEP_AT(dense.inputs),
                                                LOCKSTEP_AT(dense.outputs),
                                                LOCKSTEP_AT(dense.sum_bits),
                                                LOCKSTEP_AT(dense.has_bias_type),
                                                LOCKSTEP_AT(channels.count),
                                                LOCKSTEP_AT(channels.axis)};
enum {
  LOCKSTEP_TENSOR_PLACES = sizeof lockstep_tensor_places / sizeof(uint16_t),
  LOCKSTEP_ARRAY_PLACES = sizeof lockstep_array_places / sizeof(uint16_t),
  LOCKSTEP_WORD_PLACES = sizeof lockstep_word_places / sizeof(uint16_t),
  LOCKSTEP_DERIVED_PLACES = sizeof(lockstep_derived) / sizeof(int32_t)
};

#endif /* LOCKSTEP_WIRE_H_ */
