/* int8 ADD and the int8 LSTM with Helium intrinsics, for a Cortex-M55. See docs/devices.md.
 * Every loop ends in a predicated vector, so there is no scalar tail. */
#include <arm_mve.h>
#include <string.h>

#include "lockstep_port.h"

static int32x4_t clamp(int32x4_t v, int32_t low, int32_t high) {
  return vminq_s32(vmaxq_s32(v, vdupq_n_s32(low)), vdupq_n_s32(high));
}

/* Helium's rounding shift takes ties up, so negative values are first moved down by one. */
static int32x4_t shift_away(int32x4_t v, int32_t bits) {
  return bits > 0 ? vrshlq_n_s32(vqaddq_s32(v, vshrq_n_s32(v, 31)), -bits) : v;
}

static int32x4_t rescale(int32x4_t v, lockstep_multiplier ratio) {
  const int32x4_t raised = vshlq_r_s32(v, ratio.shift > 0 ? ratio.shift : 0);
  return shift_away(vqrdmulhq_n_s32(raised, ratio.multiplier), -ratio.shift);
}

static int32x4_t add_term(const lockstep_tensor* operand, int32_t at, mve_pred16_t lanes,
                          int32_t left_shift, lockstep_multiplier ratio) {
  const int32x4_t codes = vldrbq_z_s32((const int8_t*)operand->data + at, lanes);
  return rescale(vshlq_r_s32(vsubq_n_s32(codes, operand->zero_point), left_shift), ratio);
}

static void add_int8(const lockstep_add* add, const lockstep_derived_add* derived) {
  for (int32_t at = 0; at < add->y.count; at += 4) {
    const mve_pred16_t lanes = vctp32q(add->y.count - at);
    const int32x4_t a = add_term(&add->a, at, lanes, derived->left_shift, derived->a);
    const int32x4_t b = add_term(&add->b, at, lanes, derived->left_shift, derived->b);
    const int32x4_t sum = vaddq_n_s32(rescale(vaddq_s32(a, b), derived->y), add->y.zero_point);
    vstrbq_p_s32((int8_t*)add->y.data + at, clamp(sum, derived->min, derived->max), lanes);
  }
}

/* exp(-|x|) in Q0.15. docs/operators.md derives the constants of these four functions. */
static int16x8_t exp_of_minus(int16x8_t x, int integer_bits) {
  static const int16_t exp_of_minus_powers[] = {25520, 19875, 12055, 4435, 600, 11, 0};
  const int16x8_t a = vminq_s16(x, vqnegq_s16(x));
  const int16_t quarter = (int16_t)(1 << (13 - integer_bits));
  const int16x8_t rest = vsubq_n_s16(vandq_s16(a, vdupq_n_s16(quarter - 1)), quarter);
  const int16x8_t t = vaddq_n_s16(vshlq_r_s16(rest, integer_bits), 4096), t2 = vqrdmulhq_s16(t, t);
  const int16x8_t higher = vaddq_s16(vrshrq_n_s16(vqrdmulhq_s16(t2, t2), 2), vqrdmulhq_s16(t2, t));
  const int16x8_t tail = vrshrq_n_s16(vaddq_s16(vqrdmulhq_n_s16(higher, 10923), t2), 1);
  int16x8_t y = vqaddq_n_s16(vqrdmulhq_n_s16(vaddq_s16(t, tail), 28918), 28918);
  const int16x8_t quarters = vsubq_s16(rest, a);
  for (int bit = 0; bit < integer_bits + 2; ++bit) {
    const mve_pred16_t has_bit = vcmpneq_n_s16(vandq_s16(quarters, vdupq_n_s16(quarter << bit)), 0);
    y = vpselq_s16(vqrdmulhq_n_s16(y, exp_of_minus_powers[bit < 6 ? bit : 6]), y, has_bit);
  }
  return y;
}

/* 2 / (1 + y) in Q2.13. */
static int16x8_t two_over_one_plus(int16x8_t y) {
  const int16x8_t half = vrhaddq_s16(y, vdupq_n_s16(INT16_MAX));
  int16x8_t z = vaddq_n_s16(vqrdmulhq_n_s16(half, -15420), 23130);
  for (int step = 0; step < 3; ++step) {
    const int16x8_t error = vsubq_s16(vdupq_n_s16(8192), vqrdmulhq_s16(half, z));
    z = vaddq_s16(z, vqshlq_n_s16(vqrdmulhq_s16(z, error), 2));
  }
  return z;
}

static int16x8_t sigmoid(int16x8_t x) {
  const int16x8_t positive = vqshlq_n_s16(two_over_one_plus(exp_of_minus(x, 3)), 1);
  const int16x8_t y =
      vpselq_s16(positive, vsubq_s16(vdupq_n_s16(INT16_MAX), positive), vcmpgtq_n_s16(x, 0));
  return vpselq_s16(y, vdupq_n_s16(16384), vcmpneq_n_s16(x, 0));
}

static int16x8_t hyperbolic_tangent(int16x8_t x, int integer_bits) {
  const int16x8_t z = two_over_one_plus(exp_of_minus(x, integer_bits + 1));
  const int16x8_t positive = vqshlq_n_s16(vsubq_n_s16(z, 8192), 2);
  const int16x8_t y = vpselq_s16(positive, vnegq_s16(positive), vcmpgtq_n_s16(x, 0));
  return vpselq_s16(y, vdupq_n_s16(0), vcmpneq_n_s16(x, 0));
}

enum { SIGMOID = -1 };

/* `function` is SIGMOID, or else the integer bits of tanh's argument. */
static void activate(const int16_t* from, int16_t* to, int32_t count, int function) {
  for (int32_t at = 0; at < count; at += 8) {
    const mve_pred16_t lanes = vctp16q(count - at);
    const int16x8_t x = vldrhq_z_s16(from + at, lanes);
    vstrhq_p_s16(to + at, function == SIGMOID ? sigmoid(x) : hyperbolic_tangent(x, function),
                 lanes);
  }
}

/* Up to four rows of a matrix, from `first` on, times (v - zero_point). */
static int32x4_t rows_times(const lockstep_tensor* matrix, int32_t first, const int8_t* v,
                            int32_t zero_point) {
  const int32_t width = matrix->shape[1];
  int32_t sums[4] = {0, 0, 0, 0};
  for (int32_t row = first; row < first + 4 && row < matrix->shape[0]; ++row) {
    int32_t products = 0, weights = 0;
    for (int32_t at = 0; at < width; at += 16) {
      const mve_pred16_t lanes = vctp8q(width - at);
      const int8x16_t w = vldrbq_z_s8((const int8_t*)matrix->data + row * width + at, lanes);
      products = vmladavaq_s8(products, w, vldrbq_z_s8(v + at, lanes));
      weights = vaddvaq_s8(weights, w);
    }
    sums[row - first] = products - weights * zero_point;
  }
  return vldrwq_s32(sums);
}

static void gate_values(const lockstep_op* op, int index, const int8_t* x, const int8_t* h,
                        int16_t* values) {
  const lockstep_sequence* const s = &op->sequence;
  const lockstep_gate* const gate = &op->lstm.gates[index];
  const lockstep_derived_gate* const ratios = &op->derived->lstm.gates[index];
  for (int32_t at = 0; at < s->cells; at += 4) {
    const mve_pred16_t lanes = vctp32q(s->cells - at);
    const int32x4_t bias = vldrwq_z_s32((const int32_t*)gate->bias.data + at, lanes);
    const int32x4_t wx =
        rescale(vaddq_s32(rows_times(&gate->w, at, x, s->x.zero_point), bias), ratios->w);
    const int32x4_t rh = rescale(rows_times(&gate->r, at, h, s->h.zero_point), ratios->r);
    const int32x4_t sum = vqaddq_s32(clamp(wx, INT16_MIN, INT16_MAX), rh);
    vstrhq_p_s32(values + at, clamp(sum, INT16_MIN, INT16_MAX), lanes);
  }
  activate(values, values, s->cells, index == LOCKSTEP_CELL_GATE ? 3 : SIGMOID);
}

static void lstm_step(const lockstep_op* op, const int8_t* x, int8_t* h, int16_t* c,
                      int16_t* scratch) {
  const lockstep_derived_lstm* const derived = &op->derived->lstm;
  const int32_t cells = op->sequence.cells, clip = derived->cell_clip;
  int16_t *const i = scratch, *const f = i + cells, *const g = f + cells, *const o = g + cells;
  for (int gate = op->lstm.cifg ? LOCKSTEP_FORGET_GATE : 0; gate < 4; ++gate)
    gate_values(op, gate, x, h, scratch + gate * cells);
  for (int32_t at = 0; at < cells; at += 4) {
    const mve_pred16_t lanes = vctp32q(cells - at);
    const int32x4_t forget = vldrhq_z_s32(f + at, lanes);
    const int32x4_t input =
        op->lstm.cifg ? vsubq_s32(vdupq_n_s32(INT16_MAX), forget) : vldrhq_z_s32(i + at, lanes);
    const int32x4_t kept = shift_away(vmulq_s32(forget, vldrhq_z_s32(c + at, lanes)), 15);
    const int32x4_t added =
        shift_away(vmulq_s32(input, vldrhq_z_s32(g + at, lanes)), 30 + derived->cell_exponent);
    vstrhq_p_s32(
        c + at,
        clamp(vaddq_s32(kept, added), clip < 0 ? INT16_MIN : -clip, clip < 0 ? INT16_MAX : clip),
        lanes);
  }
  activate(c, g, cells, 15 + derived->cell_exponent);
  for (int32_t at = 0; at < cells; at += 4) {
    const mve_pred16_t lanes = vctp32q(cells - at);
    const int32x4_t product = vmulq_s32(vldrhq_z_s32(o + at, lanes), vldrhq_z_s32(g + at, lanes));
    const int32x4_t code =
        vqaddq_n_s32(rescale(product, derived->hidden), op->lstm.hidden_zero_point);
    vstrbq_p_s32(h + at, clamp(code, INT8_MIN, INT8_MAX), lanes);
  }
}

static void lstm_int8(const lockstep_op* op, int16_t* scratch) {
  const lockstep_sequence* const s = &op->sequence;
  for (int32_t b = 0; b < s->batch; ++b) {
    int8_t* const h = (int8_t*)s->h.data + b * s->cells;
    for (int32_t t = 0; t < s->steps; ++t) {
      const int32_t row = s->time_major ? t * s->batch + b : b * s->steps + t;
      lstm_step(op, (const int8_t*)s->x.data + row * s->inputs, h,
                (int16_t*)op->lstm.c.data + b * s->cells, scratch);
      memcpy((int8_t*)s->y.data + row * s->cells, h, s->cells);
    }
  }
}

static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  if (op->mode != LOCKSTEP_ADD_INT8 && op->mode != LOCKSTEP_LSTM_INT8) return LOCKSTEP_UNSUPPORTED;
  sizes->persistent = 0;
  sizes->scratch = 4 * op->sequence.cells * sizeof(int16_t);
  return LOCKSTEP_OK;
}

static lockstep_status invoke(const lockstep_op* op, void* persistent, void* scratch,
                              const char** path) {
  (void)persistent;
  *path = "Helium";
  if (op->mode == LOCKSTEP_ADD_INT8) {
    add_int8(&op->add, &op->derived->add);
  } else {
    lstm_int8(op, scratch);
  }
  return LOCKSTEP_OK;
}

const lockstep_port* lockstep_get_port(void) {
  static const lockstep_port port = {
      .version = LOCKSTEP_PORT_VERSION,
      .name = "Helium example",
      .chip = "Cortex-M55",
      .compiler = __VERSION__,
      .scope = "add int8 !broadcast; lstm int8 !peephole !projection !layer_norm",
      .query = query,
      .invoke = invoke,
  };
  return &port;
}
