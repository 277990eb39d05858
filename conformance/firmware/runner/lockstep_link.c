/* The device's end of the link: frames in, frames out, and a case for each program. */
#include <string.h>

#include "lockstep_case.h"

enum { HEAD_BYTES = 2, CRC_BYTES = 4, MAX_PATH_BYTES = 200 };

static struct {
  const lockstep_device* device;
  uint8_t raw[32]; /* read, and not yet looked at */
  size_t raw_at, raw_size;
  uint8_t in[HEAD_BYTES + LOCKSTEP_PAYLOAD_BYTES + CRC_BYTES];
  size_t in_at, in_size;
  uint8_t
      out[HEAD_BYTES + LOCKSTEP_PAYLOAD_BYTES]; /* kept until a new frame shows that it arrived */
  size_t out_size;
  int closed;
  int abandoned; /* the host has begun something else, which is in `in` */
} wire;

static void transmit(void) {
  uint8_t bytes[32] = {LOCKSTEP_MARK};
  size_t count = 1;
  uint32_t crc = 0;
  for (size_t at = 0; at < wire.out_size + CRC_BYTES; ++at) {
    uint8_t byte = at < wire.out_size ? wire.out[at] : (uint8_t)(crc >> 8 * (at - wire.out_size));
    if (at < wire.out_size) crc = lockstep_crc(crc, byte);
    if (byte == LOCKSTEP_MARK || byte == LOCKSTEP_ESCAPE) {
      bytes[count++] = LOCKSTEP_ESCAPE;
      byte = (uint8_t)~byte;
    }
    bytes[count++] = byte;
    if (count + 3 <= sizeof bytes) continue;
    wire.device->write(bytes, count);
    count = 0;
  }
  bytes[count++] = LOCKSTEP_MARK;
  wire.device->write(bytes, count);
}

static int next_byte(uint8_t* byte) {
  if (wire.raw_at == wire.raw_size) {
    wire.raw_at = 0;
    wire.raw_size = wire.device->read(wire.raw, sizeof wire.raw);
    wire.closed = wire.raw_size == 0;
  }
  if (!wire.closed) *byte = wire.raw[wire.raw_at++];
  return !wire.closed;
}

/* Returns 0 once the line is closed. A line that echoes also brings back the device's own frames.
 */
static int receive_whole_frame(void) {
  size_t size = 0;
  uint32_t crc = 0;
  uint8_t byte, inverted = 0;
  while (next_byte(&byte)) {
    if (byte == LOCKSTEP_MARK) {
      const int whole = size >= HEAD_BYTES + CRC_BYTES && size <= sizeof wire.in &&
                        crc == LOCKSTEP_CRC_OF_A_FRAME;
      if (whole && wire.in[0] <= LOCKSTEP_MORE) {
        wire.in_at = HEAD_BYTES;
        wire.in_size = size - CRC_BYTES;
        return 1;
      }
      size = crc = inverted = 0;
    } else if (byte == LOCKSTEP_ESCAPE) {
      inverted = 0xff;
    } else {
      crc = lockstep_crc(crc, byte ^= inverted);
      inverted = 0;
      if (size < sizeof wire.in) wire.in[size] = byte;
      if (size <= sizeof wire.in) ++size;
    }
  }
  return 0;
}

/* Sends the answer so far, and waits for the host's next frame. */
static void exchange(uint8_t kind) {
  if (wire.abandoned) return;
  wire.out[0] = kind;
  do {
    transmit();
    /* A new host may happen on the last one's serial number, so a HELLO is never a repetition. */
  } while (receive_whole_frame() && wire.in[1] == wire.out[1] && wire.in[0] != LOCKSTEP_HELLO);
  wire.out[1] = wire.in[1];
  wire.out_size = HEAD_BYTES;
  wire.abandoned = wire.closed || wire.in[0] != LOCKSTEP_MORE;
}

static int take(void* bytes, size_t count) {
  for (uint8_t* at = bytes; count > 0 && !wire.abandoned;) {
    if (wire.in_at == wire.in_size) {
      exchange(LOCKSTEP_PART);
    } else {
      *at++ = wire.in[wire.in_at++];
      --count;
    }
  }
  return !wire.abandoned;
}

static void put(const void* bytes, size_t count) {
  for (const uint8_t* at = bytes; count > 0; --count) {
    if (wire.out_size == sizeof wire.out) exchange(LOCKSTEP_PART);
    if (wire.abandoned) return;
    wire.out[wire.out_size++] = *at++;
  }
}

static void put_number(uint32_t value) {
  do {
    const uint8_t byte = (value & 0x7f) | (value > 0x7f) << 7;
    put(&byte, 1);
  } while (value >>= 7);
}

static void put_text(const char* text, size_t most) {
  const size_t size = text ? strlen(text) : 0;
  put_number((uint32_t)(size < most ? size : most));
  put(text, size < most ? size : most);
}

static void give(int entry, const uint8_t* bytes, size_t count) {
  put_number((uint32_t)entry);
  if (entry == LOCKSTEP_VALUE) put(bytes, count);
}

static void put_outcome(const lockstep_outcome* outcome, const char* cause) {
  uint32_t numbers[sizeof outcome->report / sizeof(uint32_t)];
  memcpy(numbers, &outcome->report, sizeof numbers);
  put_number(LOCKSTEP_END);
  for (size_t at = 0; at < sizeof numbers / sizeof *numbers; ++at) put_number(numbers[at]);
  put_text(cause, MAX_PATH_BYTES);
  for (int at = 0; at < LOCKSTEP_MAX_PATHS && outcome->paths[at]; ++at)
    put_text(outcome->paths[at], MAX_PATH_BYTES);
}

static void put_greeting(const lockstep_device* device, const lockstep_port* port) {
  put_number(LOCKSTEP_WIRE_VERSION);
  put_number(port ? port->version : 0);
  if (!port) return;
  put_number((uint32_t)device->arena_size);
  put_number((uint32_t)port->alignment);
  put_number((uint32_t)port->overread);
  put_number(port->hidden_state != 0);
  put_number((port->query != NULL) | (port->invoke != NULL) << 1 | (port->reset != NULL) << 2);
  put_number(device->emulated != 0);
  put_number((uint32_t)device->guard_count);
  const char* const texts[] = {port->name,  port->chip,    port->compiler, port->flags,
                               port->scope, port->profile, device->name,   device->build_id};
  for (size_t at = 0; at < sizeof texts / sizeof *texts; ++at) put_text(texts[at], SIZE_MAX);
  if (port->version >= 3) put_text(port->paths, SIZE_MAX);
}

void lockstep_serve(const lockstep_device* device, const lockstep_port* port) {
  static const lockstep_io io = {take, give};
  memset(&wire, 0, sizeof wire);
  wire.device = device;
  wire.out_size = HEAD_BYTES;
  exchange(LOCKSTEP_FRESH);
  for (int greeted = 0; !wire.closed;) {
    const uint8_t kind = wire.in[0];
    wire.abandoned = 0;
    if (kind == LOCKSTEP_HELLO) {
      greeted = port != NULL;
      put_greeting(device, port);
      exchange(LOCKSTEP_DONE);
    } else if (kind == LOCKSTEP_BEGIN && greeted) {
      put_outcome(lockstep_run_case(device, port, &io), NULL);
      exchange(LOCKSTEP_DONE);
    } else {
      exchange(LOCKSTEP_FRESH);
    }
  }
}

void lockstep_report_fault(const char* cause, uintptr_t pc, uintptr_t address) {
  put_outcome(lockstep_fail_case(pc, address), cause);
  exchange(LOCKSTEP_DONE);
}
