/* CMSIS-NN as a port, called as tflite-micro calls it. See docs/cmsis-nn.md. */
#include <math.h>

#include "arm_nnfunctions.h"
#include "lockstep_port.h"

/* arm_nn_activation_s16 takes an input scale of 2^(shift - 12), and no other. */
static int has_power_of_two(const lockstep_tensor* a, int* shift) {
  const int is_power = frexpf(a->scale, shift) == 0.5f;
  *shift += 11;
  return is_power;
}

static int is_lstm(const lockstep_op* op) { return op->sequence.y.present; }

/* An LSTM keeps the row sums of W and of R for each gate, in 32 or 64 bits. */
static void* row_sums(const lockstep_op* op, void* persistent, int gate, int of_r) {
  return (int64_t*)persistent + (size_t)(2 * gate + of_r) * op->sequence.cells;
}

static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  int shift = 0;
  if (op->unary.a.present && !has_power_of_two(&op->unary.a, &shift)) return LOCKSTEP_UNSUPPORTED;
  sizes->scratch = op->mode == LOCKSTEP_FC_INT8 ? op->dense.outputs * sizeof(int32_t) : 0;
  if (is_lstm(op)) {
    sizes->persistent = 8 * sizeof(int64_t) * op->sequence.cells;
    sizes->scratch = 2 * sizeof(int16_t) * op->sequence.batch * op->sequence.cells;
  }
  return LOCKSTEP_OK;
}

static lockstep_status prepare(const lockstep_op* op, void* persistent) {
  const lockstep_sequence* const s = &op->sequence;
  for (int g = 0; is_lstm(op) && g < 4; ++g) {
    const lockstep_gate* const gate = &op->lstm.gates[g];
    void *const w = row_sums(op, persistent, g, 0), *const r = row_sums(op, persistent, g, 1);
    if (op->mode == LOCKSTEP_LSTM_INT8) {
      arm_vector_sum_s8(w, s->inputs, s->cells, gate->w.data, -s->x.zero_point, 0, gate->bias.data);
      arm_vector_sum_s8(r, s->cells, s->cells, gate->r.data, -s->h.zero_point, 0, NULL);
    } else {
      arm_vector_sum_s8_s64(w, s->inputs, s->cells, gate->w.data, -s->x.zero_point,
                            gate->bias.data);
      arm_vector_sum_s8_s64(r, s->cells, s->cells, gate->r.data, -s->h.zero_point, NULL);
    }
  }
  return LOCKSTEP_OK;
}

static cmsis_nn_lstm_gate gate_of(const lockstep_op* op, void* persistent, int g) {
  const lockstep_gate* const gate = &op->lstm.gates[g];
  const lockstep_derived_gate* const d = &op->derived->lstm.gates[g];
  return (cmsis_nn_lstm_gate){d->w.multiplier, d->w.shift,
                              gate->w.data,    row_sums(op, persistent, g, 0),
                              d->r.multiplier, d->r.shift,
                              gate->r.data,    row_sums(op, persistent, g, 1),
                              gate->bias.data, g == LOCKSTEP_CELL_GATE ? ARM_TANH : ARM_SIGMOID};
}

static arm_cmsis_nn_status lstm(const lockstep_op* op, void* persistent, int16_t* scratch) {
  const lockstep_sequence* const s = &op->sequence;
  const lockstep_derived_lstm* const d = &op->derived->lstm;
  const cmsis_nn_lstm_params params = {s->time_major,
                                       s->batch,
                                       s->steps,
                                       s->inputs,
                                       s->cells,
                                       -s->x.zero_point,
                                       d->forget.multiplier,
                                       d->forget.shift,
                                       d->update.multiplier,
                                       d->update.shift,
                                       d->cell_clip < 0 ? 0 : d->cell_clip,
                                       d->cell_exponent,
                                       d->hidden.multiplier,
                                       d->hidden.shift,
                                       s->h.zero_point,
                                       gate_of(op, persistent, LOCKSTEP_FORGET_GATE),
                                       gate_of(op, persistent, LOCKSTEP_INPUT_GATE),
                                       gate_of(op, persistent, LOCKSTEP_CELL_GATE),
                                       gate_of(op, persistent, LOCKSTEP_OUTPUT_GATE)};
  cmsis_nn_lstm_context context = {scratch, scratch + (size_t)s->batch * s->cells, op->lstm.c.data,
                                   s->h.data};
  return op->mode == LOCKSTEP_LSTM_INT8
             ? arm_lstm_unidirectional_s8(s->x.data, s->y.data, &params, &context)
             : arm_lstm_unidirectional_s16(s->x.data, s->y.data, &params, &context);
}

static arm_cmsis_nn_status add(const lockstep_add* t, const lockstep_derived_add* d) {
#define ARGUMENTS                                                                              \
  t->a.data, t->b.data, -t->a.zero_point, d->a.multiplier, d->a.shift, -t->b.zero_point,       \
      d->b.multiplier, d->b.shift, d->left_shift, t->y.data, t->y.zero_point, d->y.multiplier, \
      d->y.shift, d->min, d->max, t->y.count
  return t->y.type == LOCKSTEP_INT8 ? arm_elementwise_add_s8(ARGUMENTS)
                                    : arm_elementwise_add_s16(ARGUMENTS);
}

static arm_cmsis_nn_status fully_connected(const lockstep_op* op, int32_t* sums) {
  const lockstep_dense* const d = &op->dense;
  const lockstep_derived_dense* const derived = &op->derived->dense;
  const cmsis_nn_context context = {sums, d->outputs * sizeof(int32_t)};
  const cmsis_nn_fc_params params = {
      -d->x.zero_point, -d->w.zero_point, d->y.zero_point, {derived->min, derived->max}};
  const cmsis_nn_dims x = {d->rows, 1, 1, d->inputs}, w = {d->inputs, 1, 1, d->outputs},
                      y = {d->rows, 1, 1, d->outputs};
  cmsis_nn_per_tensor_quant_params one = {derived->y.multiplier, derived->y.shift};
  if (op->mode == LOCKSTEP_FC_16X8) {
    return arm_fully_connected_s16(&context, &params, &one, &x, d->x.data, &w, d->w.data, &y,
                                   d->bias.data, &y, d->y.data);
  }
  const cmsis_nn_quant_params per_tensor = {&one.multiplier, &one.shift, 0};
  const cmsis_nn_quant_params per_channel = {(int32_t*)op->channels.multipliers,
                                             (int32_t*)op->channels.shifts, 1};
  /* Only the Helium path reads these. */
  arm_vector_sum_s8(sums, d->inputs, d->outputs, d->w.data, params.input_offset,
                    params.filter_offset, d->bias.data);
  return arm_fully_connected_wrapper_s8(&context, &params,
                                        op->channels.count > 0 ? &per_channel : &per_tensor, &x,
                                        d->x.data, &w, d->w.data, &y, d->bias.data, &y, d->y.data);
}

static arm_cmsis_nn_status multiply(const lockstep_add* mul, const lockstep_derived_add* derived) {
  if (mul->y.type == LOCKSTEP_INT16) {
    return arm_elementwise_mul_s16(mul->a.data, mul->b.data, 0, 0, mul->y.data, 0,
                                   derived->y.multiplier, derived->y.shift, derived->min,
                                   derived->max, mul->y.count);
  }
  return arm_elementwise_mul_s8(mul->a.data, mul->b.data, -mul->a.zero_point, -mul->b.zero_point,
                                mul->y.data, mul->y.zero_point, derived->y.multiplier,
                                derived->y.shift, derived->min, derived->max, mul->y.count);
}

static arm_cmsis_nn_status activate(const lockstep_op* op) {
  int shift = 0;
  has_power_of_two(&op->unary.a, &shift);
  return arm_nn_activation_s16(op->unary.a.data, op->unary.y.data, op->unary.y.count, shift,
                               op->mode == LOCKSTEP_TANH_INT16 ? ARM_TANH : ARM_SIGMOID);
}

static lockstep_status invoke(const lockstep_op* op, void* persistent, void* scratch,
                              const char** path) {
  (void)path;
  const int is_mul = op->mode == LOCKSTEP_MUL_INT8 || op->mode == LOCKSTEP_MUL_INT16;
  const arm_cmsis_nn_status status = is_lstm(op)           ? lstm(op, persistent, scratch)
                                     : op->dense.y.present ? fully_connected(op, scratch)
                                     : is_mul              ? multiply(&op->add, &op->derived->add)
                                     : op->add.y.present   ? add(&op->add, &op->derived->add)
                                                           : activate(op);
  return status == ARM_CMSIS_NN_SUCCESS ? LOCKSTEP_OK : LOCKSTEP_ERROR;
}

const lockstep_port* lockstep_get_port(void) {
  static const lockstep_port port = {
      .version = LOCKSTEP_PORT_VERSION,
      .name = "CMSIS-NN",
      .compiler = __VERSION__,
      .scope =
          "lstm int8|16x8 act=tanh !cifg !peephole !projection !layer_norm !fed_weights; "
          "fc int8; fc 16x8 !per_channel !sum32; add|mul int8|int16|int16-shift !broadcast; "
          "logistic|tanh int16 scales=pot",
      .profile = "micro",
      .query = query,
      .prepare = prepare,
      .invoke = invoke,
  };
  return &port;
}
