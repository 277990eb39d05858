/* An int8 ADD and LSTM that dequantize, compute in float64 and quantize, sharing no code with the
 * judge. $OFFSET is added to each output before it is rounded, in steps. With $FOLDED, ADD
 * is in float32 and has the zero points in its sum, as ONNX Runtime's has. */
#include <math.h>
#include <stdlib.h>

#include "lockstep_port.h"

static double offset;
static int folded;

static double clamp(double v, double low, double high) { return fmin(fmax(v, low), high); }

static double real(const lockstep_tensor* tensor, int index) {
  return (double)tensor->scale * (((const int8_t*)tensor->data)[index] - tensor->zero_point);
}

static int8_t code(const lockstep_tensor* tensor, double value) {
  return (int8_t)clamp(floor(value / tensor->scale + offset + 0.5) + tensor->zero_point, -128, 127);
}

static int8_t added(const lockstep_add* add, int index) {
  if (!folded) return code(&add->y, real(&add->a, index) + real(&add->b, index));
  const float of_a = add->a.scale / add->y.scale, of_b = add->b.scale / add->y.scale;
  float v = (float)add->y.zero_point -
            (of_a * (float)add->a.zero_point + of_b * (float)add->b.zero_point);
  v = fmaf(((const int8_t*)add->b.data)[index], of_b, v);
  v = fmaf(((const int8_t*)add->a.data)[index], of_a, v);
  return (int8_t)clamp(nearbyint(v + offset), -128, 127);
}

static double argument(const lockstep_op* op, int gate, int cell, int x_row, int h_row) {
  const lockstep_sequence* sequence = &op->sequence;
  const lockstep_gate* weights = &op->lstm.gates[gate];
  double sum =
      ((const int32_t*)weights->bias.data)[cell] * (double)weights->w.scale * sequence->x.scale;
  for (int k = 0; k < sequence->inputs; ++k)
    sum += real(&weights->w, cell * sequence->inputs + k) *
           real(&sequence->x, x_row * sequence->inputs + k);
  for (int k = 0; k < sequence->cells; ++k)
    sum += real(&weights->r, cell * sequence->cells + k) *
           real(&sequence->h, h_row * sequence->cells + k);
  return sum;
}

static double sigmoid(double v) { return 1 / (1 + exp(-v)); }

static void step(const lockstep_op* op, int batch, int row) {
  const int cells = op->sequence.cells;
  const double scale = op->lstm.c.scale,
               clip = op->lstm.cell_clip > 0 ? op->lstm.cell_clip : INFINITY;
  int8_t* y = (int8_t*)op->sequence.y.data + (ptrdiff_t)row * cells;
  int16_t* c = (int16_t*)op->lstm.c.data + (ptrdiff_t)batch * cells;
  for (int j = 0; j < cells; ++j) {
    double gates[4];
    for (int gate = 0; gate < 4; ++gate) gates[gate] = argument(op, gate, j, row, batch);
    const double next = sigmoid(gates[1]) * c[j] * scale + sigmoid(gates[0]) * tanh(gates[2]);
    c[j] = (int16_t)clamp(round(clamp(next, -clip, clip) / scale), -32768, 32767);
    y[j] = code(&op->sequence.h, sigmoid(gates[3]) * tanh(c[j] * scale));
  }
  for (int j = 0; j < cells; ++j) ((int8_t*)op->sequence.h.data)[batch * cells + j] = y[j];
}

static lockstep_status query(const lockstep_op* op, lockstep_sizes* sizes) {
  (void)op;
  sizes->persistent = sizes->scratch = 0;
  return LOCKSTEP_OK;
}

static lockstep_status invoke(const lockstep_op* op, void* persistent, void* scratch,
                              const char** path) {
  const lockstep_sequence* sequence = &op->sequence;
  (void)persistent;
  (void)scratch;
  for (int i = 0; i < op->add.y.count; ++i) ((int8_t*)op->add.y.data)[i] = added(&op->add, i);
  for (int batch = 0; batch < sequence->batch; ++batch) {
    for (int t = 0; t < sequence->steps; ++t)
      step(op, batch,
           sequence->time_major ? t * sequence->batch + batch : batch * sequence->steps + t);
    *path = op->derived->lstm.forget.multiplier ? "micro's multipliers" : "LiteRT's multipliers";
  }
  return LOCKSTEP_OK;
}

const lockstep_port* lockstep_get_port(void) {
  static const lockstep_port port = {
      .version = LOCKSTEP_PORT_VERSION,
      .scope = "add int8 act=none !broadcast; lstm int8 !cifg !peephole !projection !layer_norm",
      .query = query,
      .invoke = invoke};
  const char* text = getenv("OFFSET");
  offset = text ? strtod(text, NULL) : 0;
  folded = getenv("FOLDED") != NULL;
  return &port;
}
