/* CMSIS-NN's FULLY_CONNECTED, MUL and int16 activations as a port. See docs/devices.md. */
#include <math.h>

#include "arm_nnfunctions.h"
#include "lockstep_port.h"

/* arm_nn_activation_s16 takes an input scale of 2^(shift - 12), and no other. */
static int has_power_of_two(const lockstep_tensor* a, int* shift) {
  const int is_power = frexpf(a->scale, shift) == 0.5f;
  *shift += 11;
  return is_power;
}

static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  int shift = 0;
  if (op->unary.a.present && !has_power_of_two(&op->unary.a, &shift)) return LOCKSTEP_UNSUPPORTED;
  sizes->scratch = op->mode == LOCKSTEP_FC_INT8 ? op->dense.outputs * sizeof(int32_t) : 0;
  return LOCKSTEP_OK;
}

static arm_cmsis_nn_status fully_connected(const lockstep_op* op, int32_t* row_sums) {
  const lockstep_dense* const d = &op->dense;
  const lockstep_derived_dense* const derived = &op->derived->dense;
  const cmsis_nn_context context = {row_sums, d->outputs * sizeof(int32_t)};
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
  arm_vector_sum_s8(row_sums, d->inputs, d->outputs, d->w.data, params.input_offset,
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
  (void)persistent;
  (void)path;
  const arm_cmsis_nn_status status = op->dense.y.present ? fully_connected(op, scratch)
                                     : op->add.y.present ? multiply(&op->add, &op->derived->add)
                                                         : activate(op);
  return status == ARM_CMSIS_NN_SUCCESS ? LOCKSTEP_OK : LOCKSTEP_ERROR;
}

const lockstep_port* lockstep_get_port(void) {
  static const lockstep_port port = {
      .version = LOCKSTEP_PORT_VERSION,
      .name = "CMSIS-NN",
      .compiler = __VERSION__,
      .scope =
          "fc int8; fc 16x8 !per_channel !sum32; mul int8|int16 !broadcast; "
          "logistic|tanh int16 scales=pot",
      .profile = "micro",
      .query = query,
      .invoke = invoke,
  };
  return &port;
}
