// What every kernel looks like, and the list of them.
#pragma once

#include <cstdint>

#include "models/lockstep_port.h"
#include "models/ops/mode.h"
#include "optimized/memory.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

enum class Stage : uint8_t { kQuery, kPrepare, kInvoke };

struct Request {
  const lockstep_op& op;
  Stage stage;
  Memory memory;
  const lockstep_op* other_direction = nullptr;  // to run in step with `op`
  const char* path = nullptr;
};

// Whether a weight, bias or other parameter may differ from one invoke to the next.
inline bool ParametersVary(const lockstep_op& op) {
  const auto varies = [](const auto&... tensors) {
    return ((tensors.present && !tensors.constant) || ...);
  };
  for (const lockstep_tensor& matrix : op.direction.aux_w) {
    if (varies(matrix)) return true;
  }
  if (!IsLstm(op.mode)) return varies(op.rnn.w, op.rnn.r, op.rnn.bias, op.dense.w, op.dense.bias);
  for (const lockstep_gate& gate : op.lstm.gates) {
    if (varies(gate.w, gate.r, gate.bias, gate.peephole, gate.norm)) return true;
  }
  return varies(op.lstm.projection, op.lstm.projection_bias);
}

inline Stage PackingStage(const lockstep_op& op) {
  return ParametersVary(op) ? Stage::kInvoke : Stage::kPrepare;
}

// A kernel is a class with three parts. Its constructor lays out its buffers without touching
// them, so all stages agree on one layout. Pack() fills the persistent ones. Run() computes the
// output and returns the label of the path that it took. recurrence.h has that part for RNN and
// LSTM.
template <typename Kernel>
void Perform(Request& request) {
  Kernel kernel(request.op, request.memory);
  if (request.stage == PackingStage(request.op)) kernel.Pack();
  if (request.stage == Stage::kInvoke) request.path = kernel.Run();
}

void PlainBinary(Request& request);   // binary_plain.cc
void QuantizedAdd(Request& request);  // add_quantized.cc, with SUB
void QuantizedMul(Request& request);  // mul_quantized.cc
void Unary(Request& request);         // unary.cc
void Dense(Request& request);         // dense.cc
void Rnn(Request& request);           // rnn.cc
void FloatLstm(Request& request);     // lstm_float.cc, with hybrid
void Int8Lstm(Request& request);      // lstm_int8.cc
void Int16Lstm(Request& request);     // lstm_16x8.cc

}  // namespace lockstep::optimized::LOCKSTEP_ISA
