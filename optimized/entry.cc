#include "optimized/entry.h"

#include "optimized/kernel.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

void Dispatch(Request& request) {
  const Mode mode = request.op.mode;
  if (OpOf(mode) == Op::kAdd) {
    IsQuantized(mode) ? QuantizedAdd(request) : PlainAdd(request);
  } else if (OpOf(mode) == Op::kRnn) {
    Rnn(request);
  } else if (mode == LOCKSTEP_LSTM_INT8) {
    Int8Lstm(request);
  } else if (mode == LOCKSTEP_LSTM_16X8) {
    Int16Lstm(request);
  } else {
    FloatLstm(request);
  }
}

}  // namespace

lockstep_status Query(const lockstep_op* op, lockstep_sizes* sizes) {
  Request request{*op, Stage::kQuery};
  Dispatch(request);
  *sizes = {request.memory.persistent.used(), request.memory.scratch.used()};
  return LOCKSTEP_OK;
}

lockstep_status Prepare(const lockstep_op* op, void* persistent) {
  Request request{*op, Stage::kPrepare, {Arena(persistent)}};
  Dispatch(request);
  return LOCKSTEP_OK;
}

lockstep_status Invoke(const lockstep_op* op, void* persistent, void* scratch, const char** path) {
  Request request{*op, Stage::kInvoke, {Arena(persistent), Arena(scratch)}};
  Dispatch(request);
  if (path != nullptr) *path = request.path;
  return LOCKSTEP_OK;
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
