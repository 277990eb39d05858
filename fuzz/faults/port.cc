// The planted kernels as a port, with the faults in what a port keeps between calls.
#include <array>
#include <new>
#include <utility>
#include <vector>

#include "fuzz/faults/fault.h"
#include "fuzz/faults/kernels.h"

namespace lockstep::faults {
namespace {

// Persistent memory starts with this. A copy of h and those of the changing tensors follow.
struct alignas(8) Memory {
  const Fault* fault;
  bool was_reset = false;
  bool was_invoked = false;
  bool just_reset = false;
  void* first_b = nullptr;

  Bug BugFor(const lockstep_op& op) const {
    return Bug(fault->modes & Only(op.mode) ? fault->name : "none");
  }
  char* copies() { return reinterpret_cast<char*>(this + 1); }
};

size_t Room(const lockstep_tensor& tensor) { return (ByteCount(tensor) + 7) / 8 * 8; }

// The tensors that a kernel may mistake for constants.
std::vector<lockstep_tensor*> Changing(lockstep_op& op) {
  std::vector<lockstep_tensor*> tensors = {&op.rnn.w, &op.rnn.r, &op.rnn.bias, &op.lstm.projection};
  for (lockstep_gate& gate : op.lstm.gates) {
    tensors.insert(tensors.end(), {&gate.w, &gate.r, &gate.bias});
  }
  for (lockstep_tensor* operand : {&op.add.a, &op.add.b}) {
    if (operand->rank == 0) tensors.push_back(operand);
  }
  std::erase_if(tensors, [](const auto* tensor) { return !tensor->present || tensor->constant; });
  return tensors;
}

lockstep_op AsInFirstCall(lockstep_op op, Memory& memory) {
  char* copy = memory.copies() + Room(op.sequence.h);
  for (lockstep_tensor* tensor : Changing(op)) {
    if (!memory.was_invoked)
      std::copy_n(static_cast<char*>(tensor->data), ByteCount(*tensor), copy);
    tensor->data = std::exchange(copy, copy + Room(*tensor));
  }
  return op;
}

void Fill(const lockstep_tensor& state, int count, int value) {
  for (int i = 0; i < std::min(count, state.count); ++i) Store(state, i, value);
}

void ClearH(const lockstep_tensor& h) { Fill(h, h.count, h.zero_point); }
void ClearC(const lockstep_tensor& c) { Fill(c, c.count, 0); }

lockstep_status Query(const lockstep_op* op, lockstep_sizes* sizes) {
  *sizes = {.persistent = sizeof(Memory) + Room(op->sequence.h),
            .scratch = 2 * sizeof(float) * op->sequence.cells};
  lockstep_op copy = *op;
  for (const lockstep_tensor* tensor : Changing(copy)) sizes->persistent += Room(*tensor);
  return LOCKSTEP_OK;
}

lockstep_status Reset(const lockstep_op* op, void* persistent) {
  Memory& memory = *static_cast<Memory*>(persistent);
  const Bug bug = memory.BugFor(*op);
  const lockstep_tensor& h = op->sequence.h;
  const bool later = memory.was_invoked;
  memory.was_reset = memory.just_reset = true;
  if (bug("reset-ignored") && later) return LOCKSTEP_OK;
  Fill(h, bug("reset-first-row-only") && later ? op->sequence.outputs : h.count,
       bug("initial-state-raw-zero") ? 0 : h.zero_point);
  if (!(bug("reset-keeps-cell") && later)) ClearC(op->lstm.c);
  return LOCKSTEP_OK;
}

void InvokeSequence(const Invocation& call, Memory& memory) {
  const Bug bug = call.bug;
  const lockstep_tensor& h = call.op.sequence.h;
  char* const h_bytes = static_cast<char*>(h.data);
  const bool resized = !memory.was_reset && !memory.was_invoked;
  if (bug("state-wiped-per-call") || (bug("resize-resets-state") && resized)) {
    ClearH(h);
    ClearC(call.op.lstm.c);
  }
  if (bug("warm-state-ignored") && memory.just_reset) ClearH(h);
  if (bug("state-shadowed") && memory.was_invoked && !memory.just_reset) {
    std::copy_n(memory.copies(), ByteCount(h), h_bytes);
  }
  RunSequence(call, IsQuantized(call.op.mode) ? IntegerCell(call) : FloatCell(call));
  std::copy_n(h_bytes, ByteCount(h), memory.copies());
}

void Compute(const Invocation& call, Memory& memory) {
  switch (OpOf(call.op.mode)) {
    case Op::kAdd:
      return Add(call);
    case Op::kRnn:
    case Op::kLstm:
      return InvokeSequence(call, memory);
  }
}

lockstep_status Invoke(const lockstep_op* op, void* persistent, void* scratch, const char**) {
  Memory& memory = *static_cast<Memory*>(persistent);
  Invocation call = {memory.BugFor(*op), *op, AsInFirstCall(*op, memory), scratch};
  if (call.bug("constant-operand-unread") && op->add.b.constant) return LOCKSTEP_ERROR;
  if (!memory.was_invoked) memory.first_b = op->add.b.data;
  if (call.bug("input-pointer-kept")) call.op.add.b.data = memory.first_b;
  Misread(call);
  Compute(call, memory);
  memory.was_invoked = true;
  memory.just_reset = false;
  return LOCKSTEP_OK;
}

// A port's functions take no context, so each fault needs a `prepare` of its own.
template <size_t kIndex>
lockstep_status Prepare(const lockstep_op*, void* persistent) {
  new (persistent) Memory{.fault = &Catalogue()[kIndex]};
  return LOCKSTEP_OK;
}

template <size_t... kIndices>
constexpr auto Prepares(std::index_sequence<kIndices...>) {
  return std::array<decltype(lockstep_port::prepare), sizeof...(kIndices)>{Prepare<kIndices>...};
}

}  // namespace

lockstep_port PlantedPort(const Fault& fault) {
  constexpr size_t kMaxFaults = 320;
  static constexpr auto kPrepares = Prepares(std::make_index_sequence<kMaxFaults>());
  return {.version = LOCKSTEP_PORT_VERSION,
          .name = fault.name.data(),
          .chip = "any",
          .compiler = __VERSION__,
          .scope = "add; rnn; lstm",
          .query = Query,
          .prepare = kPrepares.at(&fault - Catalogue().data()),
          .invoke = Invoke,
          .reset = Reset};
}

}  // namespace lockstep::faults
