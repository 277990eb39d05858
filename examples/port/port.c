/* A small port: int8 ADD and FULLY_CONNECTED, and the float RNN. See docs/targets.md. */
#include <math.h>

#include "lockstep_port.h"

static int32_t clamp(int32_t value, int32_t low, int32_t high) {
  return value < low ? low : value > high ? high : value;
}

/* value * ratio, for a ratio below 1. It rounds twice: ties go up, and then away from zero. */
static int32_t rescale(int32_t value, lockstep_multiplier ratio) {
  const int64_t high = ((int64_t)value * ratio.multiplier + (1 << 30)) >> 31;
  const int shift = -ratio.shift;
  const int64_t half = ((int64_t)1 << shift) / 2;
  return (int32_t)(high < 0 ? -((half - high) >> shift) : (half + high) >> shift);
}

/* The element of `input` that broadcasts to element `index` of `y`. */
static int8_t broadcast(const lockstep_tensor* input, const lockstep_tensor* y, int32_t index) {
  int32_t offset = 0, stride = 1;
  for (int back = 1; back <= input->rank; ++back) {
    const int32_t size = input->shape[input->rank - back];
    if (size != 1) offset += index % size * stride;
    stride *= size;
    index /= y->shape[y->rank - back];
  }
  return ((const int8_t*)input->data)[offset];
}

static void add_int8(const lockstep_add* add, const lockstep_derived_add* derived) {
  const int32_t headroom = (int32_t)1 << derived->left_shift;
  int8_t* const y = add->y.data;
  for (int32_t i = 0; i < add->y.count; ++i) {
    const int32_t a = (broadcast(&add->a, &add->y, i) - add->a.zero_point) * headroom;
    const int32_t b = (broadcast(&add->b, &add->y, i) - add->b.zero_point) * headroom;
    const int32_t sum = rescale(rescale(a, derived->a) + rescale(b, derived->b), derived->y);
    y[i] = (int8_t)clamp(sum + add->y.zero_point, derived->min, derived->max);
  }
}

/* This rounds as LiteRT's reference does. A kernel without doubles takes derived->dense.y, or
 * channels.multipliers and channels.shifts, and names a profile that says how it rounds. */
static void fc_int8(const lockstep_op* op) {
  const lockstep_dense* const d = &op->dense;
  const int8_t *const x = d->x.data, *const w = d->w.data;
  for (int32_t row = 0; row < d->rows; ++row) {
    for (int32_t j = 0; j < d->outputs; ++j) {
      int64_t sum = d->bias.present ? ((const int32_t*)d->bias.data)[j] : 0;
      for (int32_t k = 0; k < d->inputs; ++k) {
        const int32_t product =
            (x[row * d->inputs + k] - d->x.zero_point) * (w[j * d->inputs + k] - d->w.zero_point);
        sum += product;
      }
      const double w_scale = op->channels.count > 0 ? op->channels.scales[j] : d->w.scale;
      const double code =
          d->y.zero_point + round((double)sum * (d->x.scale * w_scale / d->y.scale));
      ((int8_t*)d->y.data)[row * d->outputs + j] =
          (int8_t)fmin(fmax(code, op->derived->dense.min), op->derived->dense.max);
    }
  }
}

static float activate(lockstep_activation activation, float value) {
  switch (activation) {
    case LOCKSTEP_RELU:
      return fmaxf(value, 0);
    case LOCKSTEP_RELU_N1_TO_1:
      return fminf(fmaxf(value, -1), 1);
    case LOCKSTEP_RELU6:
      return fminf(fmaxf(value, 0), 6);
    case LOCKSTEP_TANH:
      return tanhf(value);
    case LOCKSTEP_SIGN_BIT:
      return signbit(value) ? 1 : 0;
    default:
      return value;
  }
}

static float row_times(const lockstep_tensor* matrix, int32_t row, const float* vector) {
  const int32_t width = matrix->shape[1];
  const float* const weights = (const float*)matrix->data + row * width;
  float sum = 0;
  for (int32_t i = 0; i < width; ++i) sum += weights[i] * vector[i];
  return sum;
}

static void rnn_float(const lockstep_op* op, float* sums) {
  const lockstep_sequence* const s = &op->sequence;
  const float* const bias = op->rnn.bias.data;
  for (int32_t b = 0; b < s->batch; ++b) {
    float* const h = (float*)s->h.data + b * s->cells;
    for (int32_t t = 0; t < s->steps; ++t) {
      const int32_t row = s->time_major ? t * s->batch + b : b * s->steps + t;
      const float* const x = (const float*)s->x.data + row * s->inputs;
      float* const y = (float*)s->y.data + row * s->cells;
      for (int32_t j = 0; j < s->cells; ++j) {
        sums[j] = bias[j] + row_times(&op->rnn.w, j, x) + row_times(&op->rnn.r, j, h);
      }
      for (int32_t j = 0; j < s->cells; ++j) y[j] = h[j] = activate(op->activation, sums[j]);
    }
  }
}

static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  if (op->mode != LOCKSTEP_ADD_INT8 && op->mode != LOCKSTEP_FC_INT8 &&
      op->mode != LOCKSTEP_RNN_FLOAT)
    return LOCKSTEP_UNSUPPORTED;
  sizes->persistent = 0;
  sizes->scratch = op->mode == LOCKSTEP_RNN_FLOAT ? op->sequence.cells * sizeof(float) : 0;
  return LOCKSTEP_OK;
}

static lockstep_status invoke(const lockstep_op* op, void* persistent, void* scratch,
                              const char** path) {
  (void)persistent;
  *path = "plain C";
  if (op->mode == LOCKSTEP_ADD_INT8) {
    add_int8(&op->add, &op->derived->add);
  } else if (op->mode == LOCKSTEP_FC_INT8) {
    fc_int8(op);
  } else {
    rnn_float(op, scratch);
  }
  return LOCKSTEP_OK;
}

const lockstep_port* lockstep_get_port(void) {
  static const lockstep_port port = {
      .version = LOCKSTEP_PORT_VERSION,
      .name = "example",
      .compiler = __VERSION__,
      .scope = "add int8; fc int8; rnn float",
      .query = query,
      .invoke = invoke,
  };
  return &port;
}
