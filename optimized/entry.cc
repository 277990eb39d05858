#include "optimized/entry.h"

#include "optimized/kernel.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

void Dispatch(Request& request) {
  const Mode mode = request.op.mode;
  switch (OpOf(mode)) {
    case Op::kAdd:
      return IsQuantized(mode) ? QuantizedAdd(request) : PlainAdd(request);
    case Op::kRnn:
      return Rnn(request);
    case Op::kLstm:
      if (!IsQuantized(mode)) return FloatLstm(request);
      return mode == LOCKSTEP_LSTM_INT8 ? Int8Lstm(request) : Int16Lstm(request);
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
