/* A port for version 1 of the header: int8 ADD, the float RNN and the plain float LSTM.
 * $BUGS plants any of "tail" (ADD), "relu6" (RNN) and "cell" (the LSTM's last state). */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lockstep_port.h"

static int has_bug(const char* name) { return getenv("BUGS") && strstr(getenv("BUGS"), name); }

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
    if (i == 16 && has_bug("tail")) y[i] ^= 1;
  }
}

static float activate(lockstep_activation activation, float value) {
  if (activation == LOCKSTEP_RELU6 && has_bug("relu6")) activation = LOCKSTEP_RELU;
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

static float sigmoid(float value) { return 1 / (1 + expf(-value)); }

static void lstm_float(const lockstep_op* op, float* sums) {
  const lockstep_sequence* const s = &op->sequence;
  for (int32_t b = 0; b < s->batch; ++b) {
    float* const h = (float*)s->h.data + b * s->cells;
    float* const c = (float*)op->lstm.c.data + b * s->cells;
    for (int32_t t = 0; t < s->steps; ++t) {
      const int32_t row = s->time_major ? t * s->batch + b : b * s->steps + t;
      const float* const x = (const float*)s->x.data + row * s->inputs;
      float* const y = (float*)s->y.data + row * s->cells;
      for (int32_t k = 0; k < 4 * s->cells; ++k) {
        const lockstep_gate* const gate = &op->lstm.gates[k % 4];
        sums[k] = ((const float*)gate->bias.data)[k / 4] + row_times(&gate->w, k / 4, x) +
                  row_times(&gate->r, k / 4, h);
      }
      for (int32_t j = 0; j < s->cells; ++j) {
        const float* const sum = sums + 4 * j;
        c[j] = sigmoid(sum[LOCKSTEP_FORGET_GATE]) * c[j] +
               sigmoid(sum[LOCKSTEP_INPUT_GATE]) * tanhf(sum[LOCKSTEP_CELL_GATE]);
        y[j] = h[j] = sigmoid(sum[LOCKSTEP_OUTPUT_GATE]) * tanhf(c[j]);
      }
    }
    if (has_bug("cell")) c[0] += 1;
  }
}

/* Prints the 32-bit fields from `first` to `last`, which have no padding between them. */
static void print_fields(FILE* file, const void* first, const void* last) {
  for (const char* at = first; at <= (const char*)last; at += 4) {
    int32_t field;
    memcpy(&field, at, 4);
    fprintf(file, "%d%c", (int)field, at == last ? '\n' : ' ');
  }
}

static void print_tensors(FILE* file, const lockstep_tensor* first, int count) {
  for (int i = 0; i < count; ++i) print_fields(file, &first[i].present, &first[i].zero_point);
}

/* Shows the layout of the fields that the kernels above do not read. */
static void print_lstm(const lockstep_op* op, const char* path) {
  FILE* const file = fopen(path, "w");
  print_fields(file, &op->mode, &op->activation);
  print_fields(file, &op->sequence.batch, &op->sequence.time_major);
  print_tensors(file, &op->sequence.x, 3);
  for (const lockstep_gate* gate = op->lstm.gates; gate < op->lstm.gates + 4; ++gate) {
    print_tensors(file, &gate->w, 5);
    print_fields(file, &gate->unit, &gate->unit);
  }
  print_fields(file, &op->lstm.cifg, &op->lstm.cifg);
  print_tensors(file, &op->lstm.projection, 3);
  print_fields(file, &op->lstm.cell_clip, &op->lstm.hidden_zero_point);
  print_fields(file, &op->derived->lstm, &op->derived->lstm.proj_clip);
  fclose(file);
}

static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  if (op->mode == LOCKSTEP_LSTM_INT8) {
    if (getenv("FIELDS")) print_lstm(op, getenv("FIELDS"));
    return LOCKSTEP_UNSUPPORTED;
  }
  sizes->persistent = sizeof(lockstep_derived_add);
  sizes->scratch = op->mode == LOCKSTEP_ADD_INT8 ? 0 : 4 * op->sequence.cells * sizeof(float);
  return LOCKSTEP_OK;
}

static lockstep_status prepare(const lockstep_op* op, void* persistent) {
  if (op->mode == LOCKSTEP_ADD_INT8) *(lockstep_derived_add*)persistent = op->derived->add;
  return LOCKSTEP_OK;
}

static lockstep_status invoke(const lockstep_op* op, void* persistent, void* scratch,
                              const char** path) {
  *path = op->mode == LOCKSTEP_LSTM_FLOAT ? "scalar fallback" : "plain C";
  if (op->mode == LOCKSTEP_ADD_INT8) add_int8(&op->add, persistent);
  if (op->mode == LOCKSTEP_RNN_FLOAT) rnn_float(op, scratch);
  if (op->mode == LOCKSTEP_LSTM_FLOAT) lstm_float(op, scratch);
  return LOCKSTEP_OK;
}

static lockstep_status reset(const lockstep_op* op, void* persistent) {
  (void)persistent;
  const lockstep_tensor *const h = &op->sequence.h, *const c = &op->lstm.c;
  if (h->count > 0) memset(h->data, 0, h->count * sizeof(float));
  if (c->count > 0) memset(c->data, 0, c->count * sizeof(float));
  return LOCKSTEP_OK;
}

const lockstep_port* lockstep_get_port(void) {
  static lockstep_port port = {
      .version = LOCKSTEP_PORT_VERSION,
      .name = "version 1",
      .chip = "any chip",
      .compiler = "any compiler",
      .flags = "any flags",
      .scope =
          "add int8; rnn float; lstm float act=tanh !cifg !peephole !projection !layer_norm "
          "!diagonal !half_diagonal !cell_clip",
      .profile = "litert",
      .alignment = 16,
      .overread = 8,
      .query = query,
      .prepare = prepare,
      .invoke = invoke,
      .reset = reset,
  };
  if (getenv("FIELDS")) port.scope = NULL;
  return &port;
}
