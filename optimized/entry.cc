#include "optimized/entry.h"

#include "optimized/kernel.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

void Dispatch(Call& call) {
  const Mode mode = call.op.mode;
  if (OpOf(mode) == Op::kAdd) {
    IsQuantized(mode) ? QuantizedAdd(call) : PlainAdd(call);
  } else if (OpOf(mode) == Op::kRnn) {
    Rnn(call);
  } else if (mode == LOCKSTEP_LSTM_INT8) {
    Int8Lstm(call);
  } else if (mode == LOCKSTEP_LSTM_16X8) {
    Int16Lstm(call);
  } else {
    FloatLstm(call);
  }
}

}  // namespace

lockstep_status Query(const lockstep_op* op, lockstep_sizes* sizes) {
  Call call{*op, Stage::kQuery};
  Dispatch(call);
  *sizes = {call.memory.persistent.used(), call.memory.scratch.used()};
  return LOCKSTEP_OK;
}

lockstep_status Prepare(const lockstep_op* op, void* persistent) {
  Call call{*op, Stage::kPrepare, {Arena(persistent)}};
  Dispatch(call);
  return LOCKSTEP_OK;
}

lockstep_status Invoke(const lockstep_op* op, void* persistent, void* scratch, const char** path) {
  Call call{*op, Stage::kInvoke, {Arena(persistent), Arena(scratch)}};
  Dispatch(call);
  if (path != nullptr) *path = call.path;
  return LOCKSTEP_OK;
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
