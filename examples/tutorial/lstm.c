/* A float LSTM with one bug, left in on purpose. docs/start.md finds and fixes it. */
#include <math.h>
#include <string.h>

#include "lockstep_port.h"

static float sigmoid(float value) { return 1 / (1 + expf(-value)); }

static float element(const lockstep_tensor* vector, int j) {
  return ((const float*)vector->data)[j];
}

static float row_times(const lockstep_tensor* matrix, int row, const float* vector) {
  const int width = matrix->shape[1];
  float sum = 0;
  for (int k = 0; k < width; ++k) sum += element(matrix, row * width + k) * vector[k];
  return sum;
}

/* b + W x + R h + P c, for cell j of one gate. */
static float gate_sum(const lockstep_gate* gate, int j, const float* x, const float* h, float c) {
  const float sum = element(&gate->bias, j) + row_times(&gate->w, j, x) + row_times(&gate->r, j, h);
  return gate->peephole.present ? sum + element(&gate->peephole, j) * c : sum;
}

/* One step of one batch row. It updates c and writes y, which is the next step's h. */
static void step(const lockstep_op* op, const float* x, const float* h, float* c, float* y) {
  const lockstep_gate* const gates = op->lstm.gates;
  const float clip = op->lstm.cell_clip > 0 ? op->lstm.cell_clip : INFINITY;
  for (int j = 0; j < op->sequence.cells; ++j) {
    const float old_c = c[j];
    const float i = sigmoid(gate_sum(&gates[LOCKSTEP_INPUT_GATE], j, x, h, old_c));
    const float f = sigmoid(gate_sum(&gates[LOCKSTEP_FORGET_GATE], j, x, h, old_c));
    const float g = tanhf(gate_sum(&gates[LOCKSTEP_CELL_GATE], j, x, h, old_c));
    const float new_c = fminf(fmaxf(f * old_c + i * g, -clip), clip);
    const float o = sigmoid(gate_sum(&gates[LOCKSTEP_OUTPUT_GATE], j, x, h, old_c));
    c[j] = new_c;
    y[j] = o * tanhf(new_c);
  }
}

static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  sizes->persistent = sizes->scratch = 0;
  return op->mode == LOCKSTEP_LSTM_FLOAT ? LOCKSTEP_OK : LOCKSTEP_UNSUPPORTED;
}

static lockstep_status invoke(const lockstep_op* op, void* persistent, void* scratch,
                              const char** path) {
  const lockstep_sequence* const s = &op->sequence;
  (void)persistent, (void)scratch, (void)path;
  for (int b = 0; b < s->batch; ++b) {
    float* const h = (float*)s->h.data + b * s->cells;
    float* const c = (float*)op->lstm.c.data + b * s->cells;
    for (int t = 0; t < s->steps; ++t) {
      const int row = s->time_major ? t * s->batch + b : b * s->steps + t;
      float* const y = (float*)s->y.data + row * s->cells;
      step(op, (const float*)s->x.data + row * s->inputs, h, c, y);
      memcpy(h, y, s->cells * sizeof(float));
    }
  }
  return LOCKSTEP_OK;
}

const lockstep_port* lockstep_get_port(void) {
  static const lockstep_port port = {
      .version = LOCKSTEP_PORT_VERSION,
      .name = "tutorial",
      .scope = "lstm float act=tanh !cifg !projection !layer_norm !diagonal !half_diagonal",
      .query = query,
      .invoke = invoke,
  };
  return &port;
}
