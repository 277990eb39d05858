#include "optimized/entry.h"

#include "models/ops/view.h"
#include "optimized/kernel.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

void Binary(Request& request) {
  if (!IsQuantized(request.op.mode)) return PlainBinary(request);
  IsSum(request.op.mode) ? QuantizedAdd(request) : QuantizedMul(request);
}

void Recurrent(Request& request) {
  const Mode mode = request.op.mode;
  if (IsRnn(mode)) return Rnn(request);
  if (!IsQuantized(mode)) return FloatLstm(request);
  mode == LOCKSTEP_LSTM_INT8 ? Int8Lstm(request) : Int16Lstm(request);
}

// Two directions gain from taking turns only while the steps are short, and both R stay in L1.
bool TakeTurns(const lockstep_op& op) {
  constexpr int kMostWeights = 4096;
  const auto is_small = [](const lockstep_op& part) {
    const int gates = OperatorOf(part.mode).gates;
    return int64_t{gates} * part.sequence.cells * part.sequence.outputs <= kMostWeights;
  };
  return op.part_count == 2 && std::ranges::all_of(PartsOf(op), is_small);
}

// Parts that run one after the other share scratch memory.
void Dispatch(Request& request) {
  const Arena scratch = request.memory.scratch;
  const lockstep_op* const other = TakeTurns(request.op) ? request.op.parts[1] : nullptr;
  for (const lockstep_op& op : PartsOf(request.op)) {
    if (&op == other) break;
    Request part{op, request.stage, {request.memory.persistent, scratch}, other};
    ForKindOf(op.mode, Binary, Unary, Dense, Recurrent)(part);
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
