/* The contract between Lockstep and a kernel under test. See docs/targets.md.
 *
 * Plain C99 with no library calls. The caller owns all memory, so a port needs no allocator.
 * Later versions only append fields and enumerators, and keep running ports built for earlier ones.
 */
#ifndef LOCKSTEP_PORT_H_
#define LOCKSTEP_PORT_H_

#include <stddef.h>
#include <stdint.h>

#define LOCKSTEP_PORT_VERSION 3
#define LOCKSTEP_MAX_RANK 8
#define LOCKSTEP_WORKSPACE_ALIGNMENT 64 /* of persistent and scratch memory */

#ifdef __cplusplus
#define LOCKSTEP_ENUM_BASE : int32_t
extern "C" {
#else
#define LOCKSTEP_ENUM_BASE
/* Not the enums themselves, which -fshort-enums (the default on bare-metal ARM) makes one byte. */
typedef uint32_t lockstep_type, lockstep_activation, lockstep_mode, lockstep_status;
#endif

/* Types and activations have the numbers of the .tflite schema. */
enum lockstep_type LOCKSTEP_ENUM_BASE {
  LOCKSTEP_FLOAT32 = 0,
  LOCKSTEP_FLOAT16 = 1,
  LOCKSTEP_INT32 = 2,
  LOCKSTEP_UINT8 = 3,
  LOCKSTEP_INT64 = 4,
  LOCKSTEP_INT16 = 7,
  LOCKSTEP_INT8 = 9
};

enum lockstep_activation LOCKSTEP_ENUM_BASE {
  LOCKSTEP_NONE = 0,
  LOCKSTEP_RELU = 1,
  LOCKSTEP_RELU_N1_TO_1 = 2,
  LOCKSTEP_RELU6 = 3,
  LOCKSTEP_TANH = 4,    /* ADD, SUB and MUL ignore this one */
  LOCKSTEP_SIGN_BIT = 5 /* and this one */
};

/* An operator with its arithmetic. Hybrid uint8 weights are int8 bytes under an old name. */
enum lockstep_mode LOCKSTEP_ENUM_BASE {
  LOCKSTEP_ADD_FLOAT32 = 0,
  LOCKSTEP_ADD_FLOAT16,
  LOCKSTEP_ADD_INT32,
  LOCKSTEP_ADD_INT64,
  LOCKSTEP_ADD_INT16_PLAIN,
  LOCKSTEP_ADD_UINT8,
  LOCKSTEP_ADD_INT8,
  LOCKSTEP_ADD_INT16,
  LOCKSTEP_ADD_INT16_SHIFT,
  LOCKSTEP_RNN_FLOAT,
  LOCKSTEP_RNN_HYBRID_SYM,
  LOCKSTEP_RNN_HYBRID_ASYM,
  LOCKSTEP_RNN_HYBRID_U8_SYM,
  LOCKSTEP_RNN_HYBRID_U8_ASYM,
  LOCKSTEP_LSTM_FLOAT,
  LOCKSTEP_LSTM_HYBRID_SYM,
  LOCKSTEP_LSTM_HYBRID_ASYM,
  LOCKSTEP_LSTM_HYBRID_U8_SYM,
  LOCKSTEP_LSTM_HYBRID_U8_ASYM,
  LOCKSTEP_LSTM_INT8,
  LOCKSTEP_LSTM_16X8,
  /* From version 2. A port gets these only if its scope names their operator. */
  LOCKSTEP_BIRNN_FLOAT,
  LOCKSTEP_BIRNN_HYBRID_SYM,
  LOCKSTEP_BIRNN_HYBRID_ASYM,
  LOCKSTEP_BIRNN_HYBRID_U8_SYM,
  LOCKSTEP_BIRNN_HYBRID_U8_ASYM,
  LOCKSTEP_BILSTM_FLOAT,
  LOCKSTEP_BILSTM_HYBRID_SYM,
  LOCKSTEP_BILSTM_HYBRID_ASYM,
  LOCKSTEP_BILSTM_HYBRID_U8_SYM,
  LOCKSTEP_BILSTM_HYBRID_U8_ASYM,
  LOCKSTEP_RNN_STEP_FLOAT,
  LOCKSTEP_RNN_STEP_HYBRID_SYM,
  LOCKSTEP_RNN_STEP_HYBRID_ASYM,
  LOCKSTEP_RNN_STEP_HYBRID_U8_SYM,
  LOCKSTEP_RNN_STEP_HYBRID_U8_ASYM,
  LOCKSTEP_LSTM_STEP_FLOAT,
  LOCKSTEP_LSTM_STEP_HYBRID_SYM,
  LOCKSTEP_LSTM_STEP_HYBRID_ASYM,
  LOCKSTEP_LSTM_STEP_HYBRID_U8_SYM,
  LOCKSTEP_LSTM_STEP_HYBRID_U8_ASYM,
  LOCKSTEP_LSTM_STEP_INT8,
  /* From version 3, and likewise. */
  LOCKSTEP_FC_FLOAT,
  LOCKSTEP_FC_HYBRID_SYM,
  LOCKSTEP_FC_HYBRID_ASYM,
  LOCKSTEP_FC_UINT8,
  LOCKSTEP_FC_INT8,
  LOCKSTEP_FC_16X8,
  LOCKSTEP_MUL_FLOAT32,
  LOCKSTEP_MUL_INT32,
  LOCKSTEP_MUL_UINT8,
  LOCKSTEP_MUL_INT8,
  LOCKSTEP_MUL_INT16,
  LOCKSTEP_SUB_FLOAT32,
  LOCKSTEP_SUB_INT32,
  LOCKSTEP_SUB_UINT8,
  LOCKSTEP_SUB_INT8,
  LOCKSTEP_SUB_INT16,
  LOCKSTEP_SUB_INT16_SHIFT,
  LOCKSTEP_LOGISTIC_FLOAT32,
  LOCKSTEP_LOGISTIC_UINT8,
  LOCKSTEP_LOGISTIC_INT8,
  LOCKSTEP_LOGISTIC_INT16,
  LOCKSTEP_TANH_FLOAT32,
  LOCKSTEP_TANH_UINT8,
  LOCKSTEP_TANH_INT8,
  LOCKSTEP_TANH_INT16,
  LOCKSTEP_QUANTIZE_UINT8, /* named by the type of y */
  LOCKSTEP_QUANTIZE_INT8,
  LOCKSTEP_QUANTIZE_INT16,
  LOCKSTEP_DEQUANTIZE_UINT8, /* named by the type of a */
  LOCKSTEP_DEQUANTIZE_INT8,
  LOCKSTEP_DEQUANTIZE_INT16,
  LOCKSTEP_DEQUANTIZE_FLOAT16
};

enum lockstep_status LOCKSTEP_ENUM_BASE {
  LOCKSTEP_OK = 0,
  LOCKSTEP_UNSUPPORTED = 1,
  LOCKSTEP_ERROR = 2
};

/* Row-major and unpadded. An absent tensor is all zeros. */
typedef struct lockstep_tensor {
  /* Constants: from prepare on. Others: only in invoke and, for state, reset, and at any address
   * each time. Tensors may lie end to end, and those that are only read may share their data. */
  void* data;
  int32_t present;
  int32_t constant; /* If 0, the values may differ at every invoke, weights included. */
  lockstep_type type;
  int32_t rank;
  int32_t shape[LOCKSTEP_MAX_RANK];
  int32_t count; /* elements */
  float scale;   /* real = scale * (q - zero_point); 0 if not quantized */
  int32_t zero_point;
} lockstep_tensor;

/* y = activation(a + b), a - b or a * b, with NumPy's broadcasting. Any two may share data. */
typedef struct lockstep_add {
  lockstep_tensor a, b, y;
} lockstep_add;

/* FULLY_CONNECTED: y = activation(w * x + bias) for each row of x, whatever the shape of x. */
typedef struct lockstep_dense {
  int32_t rows; /* may be 0 */
  int32_t inputs, outputs;
  int32_t sum_bits;      /* of an integer sum with its bias: 32, or for 16x8 also 64 */
  int32_t has_bias_type; /* the option quantized_bias_type is set; sum_bits takes it into account */
  lockstep_tensor x;     /* rows * inputs */
  lockstep_tensor w;     /* [outputs, inputs] */
  lockstep_tensor bias;  /* [outputs], optional */
  lockstep_tensor y;     /* rows * outputs */
} lockstep_dense;

/* LOGISTIC, TANH, QUANTIZE and DEQUANTIZE: y = f(a), element by element. */
typedef struct lockstep_unary {
  lockstep_tensor a, y;
} lockstep_unary;

/* Per-channel quantization of dense.w, of QUANTIZE's y or of DEQUANTIZE's a. That tensor's own
 * scale and zero point are then 0. The arrays have `count` entries, and are there from prepare on.
 */
typedef struct lockstep_channels {
  int32_t count; /* the size of that axis, or 0 if the quantization is per-tensor */
  int32_t axis;
  const float* scales;
  const int32_t* zero_points;
  const int32_t *multipliers, *shifts; /* integer FULLY_CONNECTED: derived->dense.y by channel */
} lockstep_channels;

/* What RNN and LSTM have in common. */
typedef struct lockstep_sequence {
  int32_t batch, steps; /* either may be 0 */
  int32_t inputs, cells, outputs;
  int32_t time_major;
  lockstep_tensor x; /* [steps, batch, inputs] if time_major, else [batch, steps, inputs] */
  lockstep_tensor y; /* likewise, with outputs last */
  lockstep_tensor h; /* state, batch * outputs: read at the start of invoke, updated by its end */
} lockstep_sequence;

typedef struct lockstep_gate {
  lockstep_tensor w;        /* [cells, inputs] */
  lockstep_tensor r;        /* [cells, outputs], or a float32 diagonal [cells] */
  lockstep_tensor bias;     /* [cells] */
  lockstep_tensor peephole; /* [cells], optional */
  lockstep_tensor norm;     /* [cells], optional layer norm weights */
  float unit;               /* int8 LSTM: the scale of the gate's sum, 2^-12 without layer norm */
} lockstep_gate;

enum { LOCKSTEP_INPUT_GATE, LOCKSTEP_FORGET_GATE, LOCKSTEP_CELL_GATE, LOCKSTEP_OUTPUT_GATE };

/* Inputs that LiteRT accepts and ignores are absent here. */
typedef struct lockstep_lstm {
  lockstep_gate gates[4]; /* under CIFG the input gate is absent */
  int32_t cifg;
  lockstep_tensor projection;      /* [outputs, cells], optional */
  lockstep_tensor projection_bias; /* [outputs], optional */
  lockstep_tensor c;               /* state, batch * cells */
  float cell_clip;                 /* 0 is off */
  float proj_clip;                 /* 0 is off; to be ignored without projection */
  float hidden_scale;              /* int8 LSTM: the quantization of output gate * tanh(c) */
  int32_t hidden_zero_point;
} lockstep_lstm;

/* A ratio of about multiplier * 2^(shift - 31), as in CMSIS-NN. */
typedef struct lockstep_multiplier {
  int32_t multiplier, shift;
} lockstep_multiplier;

typedef struct lockstep_derived_add {
  int32_t left_shift;          /* general path: 20, or 15 for int16 */
  lockstep_multiplier a, b, y; /* general path. MUL has only y, for a * b. */
  int32_t a_shift, b_shift;    /* shift path: to the right */
  int32_t min, max;            /* the activation's range in output codes */
} lockstep_derived_add;

typedef struct lockstep_derived_gate {
  lockstep_multiplier w, r, peephole, norm;
  int32_t variance_floor; /* replaces a layer norm variance below 1 */
} lockstep_derived_gate;

typedef struct lockstep_derived_lstm {
  lockstep_derived_gate gates[4];
  lockstep_multiplier forget, update; /* tflite-micro's f * c and i * g */
  lockstep_multiplier hidden, projection;
  int32_t cell_exponent;        /* c has the scale 2^cell_exponent */
  int32_t cell_clip, proj_clip; /* in codes; -1 is off */
} lockstep_derived_lstm;

typedef struct lockstep_derived_dense {
  lockstep_multiplier y; /* from the sum to y, if w has one scale */
  int32_t min, max;      /* the activation's range in output codes */
} lockstep_derived_dense;

typedef struct lockstep_derived_unary {
  lockstep_multiplier y; /* QUANTIZE from an integer type */
  /* int16 LOGISTIC and TANH: the place in the table is a * table_factor / 2^table_shift. */
  int32_t table_factor, table_shift;
} lockstep_derived_unary;

/* Integer parameters worked out from the scales, in the quantized modes. */
typedef struct lockstep_derived {
  lockstep_derived_add add;
  lockstep_derived_lstm lstm;
  /* From version 3. */
  lockstep_derived_dense dense;
  lockstep_derived_unary unary;
} lockstep_derived;

/* How a part of a bidirectional operator departs from the unidirectional one. Elsewhere all 0. */
typedef struct lockstep_direction {
  int32_t backward;    /* Runs from the last step to the first. Step t still writes row t of y. */
  int32_t y_offset;    /* where its outputs start in each row of y, whose width is y.shape[2] */
  lockstep_tensor aux; /* optional: a second input, with x's shape but for its width */
  lockstep_tensor aux_w[4]; /* [cells, that width]: gate g adds aux_w[g] * aux. An RNN has [0]. */
} lockstep_direction;

/* One valid operator. The mode says which members are filled in. */
typedef struct lockstep_op {
  lockstep_mode mode;
  lockstep_activation activation;
  lockstep_add add;           /* ADD, SUB and MUL */
  lockstep_sequence sequence; /* RNN and LSTM */
  lockstep_gate rnn;          /* w, r and bias */
  lockstep_lstm lstm;
  const lockstep_derived* derived; /* A port that leaves it alone has its own derivation checked. */

  /* From version 2. In its modes, all else is in the parts: sequence RNNs or LSTMs, each in a mode
   * of version 1. A single-step operator has one, of one step. A bidirectional operator has the
   * forward and the backward one, which write the two halves of one y under merge_outputs. */
  int32_t part_count;
  const struct lockstep_op* parts[2];
  lockstep_direction direction; /* of a part */

  /* From version 3. */
  lockstep_dense dense;
  lockstep_unary unary;
  lockstep_channels channels;
} lockstep_op;

typedef struct lockstep_sizes {
  size_t persistent; /* bytes kept, in one place, from prepare to the last invoke */
  size_t scratch;    /* bytes that hold garbage, and may have moved, at the start of every invoke */
} lockstep_sizes;

/* The calls come in this order: query, prepare, reset, then invoke and reset in any order.
 * After a resize, query and prepare run again on new memory, and h and c keep their values.
 * Several operators may be alive at once, and their calls interleaved. Like any C function, each
 * call must leave the callee-saved registers and the floating-point mode as it found them. */
typedef struct lockstep_port {
  uint32_t version; /* LOCKSTEP_PORT_VERSION */

  /* Shown in reports and certificates. Each may be NULL. */
  const char *name, *chip, *compiler, *flags;

  /* The cases that the port promises to run, such as "add int8|float32 rank<=4; lstm int8".
   * With NULL it may decline any case. */
  const char* scope;
  /* The profile that it is judged by unless the user names another. NULL is "litert". */
  const char* profile;

  size_t alignment;     /* of tensor data: a power of two up to 4096, or 0 for one element */
  size_t overread;      /* bytes that it may read, never write, past the end of an input */
  int32_t hidden_state; /* Not 0 if it keeps the state in persistent memory, not in h and c. */

  lockstep_status (*query)(const lockstep_op* op, lockstep_sizes* sizes);
  /* Packs constants. May be NULL. */
  lockstep_status (*prepare)(const lockstep_op* op, void* persistent);
  /* May point *path at a static label of the code path taken, such as "scalar fallback". */
  lockstep_status (*invoke)(const lockstep_op* op, void* persistent, void* scratch,
                            const char** path);
  /* Sets h to real zero (its zero point, if int8) and c to 0. If NULL, the caller does. */
  lockstep_status (*reset)(const lockstep_op* op, void* persistent);

  /* From version 2. */
  int32_t reentrant; /* Not 0 if two threads may invoke two operators at once. */

  /* From version 3. */
  /* The labels that invoke gives, such as "scalar; 8x4 tiles". A whole suite must reach each.
   * May be NULL. */
  const char* paths;
} lockstep_port;

/* The one symbol that a port exports. It returns NULL if this processor cannot run the port. */
const lockstep_port* lockstep_get_port(void);

#ifdef __cplusplus
}
#endif

#endif /* LOCKSTEP_PORT_H_ */
