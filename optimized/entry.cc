#include "optimized/entry.h"

#include "optimized/kernel.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

void DispatchPart(Request& request) {
  const Mode mode = request.op.mode;
  switch (FamilyOf(mode)) {
    case Family::kAdd:
      return IsQuantized(mode) ? QuantizedAdd(request) : PlainAdd(request);
    case Family::kRnn:
      return Rnn(request);
    case Family::kLstm:
      if (!IsQuantized(mode)) return FloatLstm(request);
      return mode == LOCKSTEP_LSTM_INT8 ? Int8Lstm(request) : Int16Lstm(request);
  }
}

// Parts run one after the other, so they share scratch memory.
void Dispatch(Request& request) {
  const Arena scratch = request.memory.scratch;
  for (int index = 0; index < std::max(request.op.part_count, 1); ++index) {
    Request part{request.op.part_count > 0 ? *request.op.parts[index] : request.op,
                 request.stage,
                 {request.memory.persistent, scratch}};
    DispatchPart(part);
    request.memory.persistent = part.memory.persistent;
    if (part.memory.scratch.used() > request.memory.scratch.used())
      request.memory.scratch = part.memory.scratch;
    request.path = part.path;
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
