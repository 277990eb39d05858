// The planted kernels as a port, with the faults in what a port keeps between calls.
#include <array>
#include <mutex>
#include <new>
#include <stdexcept>
#include <utility>
#include <vector>

#include "faults/fault.h"
#include "faults/kernels.h"

namespace lockstep::faults {
namespace {

// Each part's persistent memory starts with this. Copies of h and of the changing tensors follow.
struct alignas(8) Memory {
  const Planted* planted;
  bool was_reset = false;
  bool was_invoked = false;
  bool just_reset = false;
  uint8_t calls = 0;
  void* first_b = nullptr;
  void* last_w = nullptr;
  void* c_at_reset = nullptr;

  Bug BugFor(const lockstep_op& op) const { return {*planted, op.mode}; }
  char* copies() { return reinterpret_cast<char*>(this + 1); }
};

size_t Room(const lockstep_tensor& tensor) { return (ByteCount(tensor) + 7) / 8 * 8; }

// The tensors that a kernel may mistake for constants.
std::vector<lockstep_tensor*> Changing(lockstep_op& op) {
  std::vector<lockstep_tensor*> tensors = {&op.rnn.w,           &op.rnn.r,   &op.rnn.bias,
                                           &op.lstm.projection, &op.dense.w, &op.dense.bias};
  for (lockstep_gate& gate : op.lstm.gates) {
    tensors.insert(tensors.end(), {&gate.w, &gate.r, &gate.bias});
  }
  for (lockstep_tensor& matrix : op.direction.aux_w) tensors.push_back(&matrix);
  for (lockstep_tensor* operand : {&op.add.a, &op.add.b}) {
    if (operand->rank == 0) tensors.push_back(operand);
  }
  std::erase_if(tensors, [](const auto* tensor) { return !tensor->present || tensor->constant; });
  return tensors;
}

lockstep_op AsInFirstCall(lockstep_op op, Memory& memory, Bug bug) {
  const bool moved = std::exchange(memory.last_w, op.rnn.w.data) != op.rnn.w.data;
  const bool packs = !memory.was_invoked || (bug("weights-packed-only-if-moved") && moved);
  char* copy = memory.copies() + Room(op.sequence.h);
  for (lockstep_tensor* tensor : Changing(op)) {
    if (packs) std::copy_n(static_cast<char*>(tensor->data), ByteCount(*tensor), copy);
    tensor->data = std::exchange(copy, copy + Room(*tensor));
  }
  return op;
}

void Fill(const lockstep_tensor& state, int count, int value) {
  for (int i = 0; i < std::min(count, state.count); ++i) Store(state, i, value);
}

void ClearH(const lockstep_tensor& h) { Fill(h, h.count, h.zero_point); }
void ClearC(const lockstep_tensor& c) { Fill(c, c.count, 0); }

size_t PersistentBytes(lockstep_op part) {
  size_t bytes = sizeof(Memory) + Room(part.sequence.h);
  for (const lockstep_tensor* tensor : Changing(part)) bytes += Room(*tensor);
  return bytes;
}

void* PlaceOf(const lockstep_op& op, const lockstep_op& part, void* persistent) {
  return static_cast<char*>(persistent) +
         (part.direction.backward ? PersistentBytes(*op.parts[0]) : 0);
}

Memory& MemoryOf(const lockstep_op& op, const lockstep_op& part, void* persistent) {
  return *static_cast<Memory*>(PlaceOf(op, part, persistent));
}

lockstep_status Query(const lockstep_op* op, lockstep_sizes* sizes) {
  *sizes = {};
  for (const lockstep_op& part : PartsOf(*op)) {
    sizes->persistent += PersistentBytes(part);
    sizes->scratch = std::max(sizes->scratch, 2 * sizeof(float) * part.sequence.cells);
  }
  return LOCKSTEP_OK;
}

void ResetPart(const lockstep_op* op, Bug bug, Memory& memory) {
  const lockstep_tensor& h = op->sequence.h;
  const bool later = memory.was_invoked;
  memory.was_reset = memory.just_reset = true;
  memory.c_at_reset = op->lstm.c.data;
  if ((bug("reset-ignored") || (bug("reset-skips-backward") && op->direction.backward)) && later)
    return;
  Fill(h, bug("reset-first-row-only") && later ? op->sequence.outputs : h.count,
       bug("initial-state-raw-zero") ? 0 : h.zero_point);
  const lockstep_tensor& c = op->lstm.c;
  if (bug("large-reset-counts-bytes") && later && c.count >= 128) return Fill(c, c.count / 2, 0);
  if (!(bug("reset-keeps-cell") && later)) ClearC(c);
}

lockstep_status Reset(const lockstep_op* op, void* persistent) {
  for (const lockstep_op& part : PartsOf(*op)) {
    Memory& memory = MemoryOf(*op, part, persistent);
    ResetPart(&part, memory.BugFor(*op), memory);
  }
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
  if (bug("zero-h-taken-for-fresh-state") && std::ranges::all_of(BytesOf(h), std::logical_not()))
    ClearC(call.op.lstm.c);
  if (bug("warm-state-ignored") && memory.just_reset) ClearH(h);
  if (bug("call-counter-wraps") && ++memory.calls == 0) ClearH(h);
  if (bug("state-shadowed") && memory.was_invoked && !memory.just_reset) {
    std::copy_n(memory.copies(), ByteCount(h), h_bytes);
  }
  const bool repeats = bug("sequence-run-once-a-step") && call.op.sequence.time_major;
  if (bug("flush-mode-not-restored")) SetFlushToZero(true);
  for (int pass = 0; pass < (repeats ? call.op.sequence.steps : 1); ++pass)
    RunSequence(call,
                Misstep(call, IsQuantized(call.op.mode) ? IntegerCell(call) : FloatCell(call)));
  if (bug("flush-mode-not-restored")) SetFlushToZero(false);
  std::copy_n(h_bytes, ByteCount(h), memory.copies());
}

[[gnu::noinline]] void Plant(const Planted& planted, const lockstep_op& op, void* persistent) {
  for (const lockstep_op& part : PartsOf(op))
    new (PlaceOf(op, part, persistent)) Memory{.planted = &planted};
  NotePrepare(op, PlantedBug(op, persistent));
}

// A port's functions take no context, so each planting needs a slot and a `prepare` of its own.
constexpr size_t kSlots = 2048;
std::array<Planted, kSlots> slots;

size_t SlotOf(const Planted& planted) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (size_t index = 0; index < kSlots; ++index) {
    if (slots[index].faults.empty()) slots[index] = planted;
    if (slots[index] == planted) return index;
  }
  throw std::length_error("too many different plantings in one process");
}

template <size_t kIndex>
lockstep_status Prepare(const lockstep_op* op, void* persistent) {
  Plant(slots[kIndex], *op, persistent);
  return LOCKSTEP_OK;
}

template <size_t... kIndices>
constexpr auto Prepares(std::index_sequence<kIndices...>) {
  return std::array<decltype(lockstep_port::prepare), sizeof...(kIndices)>{Prepare<kIndices>...};
}

}  // namespace

Bug PlantedBug(const lockstep_op& op, const void* persistent) {
  return static_cast<const Memory*>(persistent)->BugFor(op);
}

lockstep_status Invoke(const lockstep_op* op, void* persistent, void* scratch, const char**) {
  const Bug bug = PlantedBug(*op, persistent);
  if (bug("constant-operand-unread") && op->add.b.constant) return LOCKSTEP_ERROR;
  if (bug("fc-needs-rank-2") && op->dense.y.rank != 2) return LOCKSTEP_ERROR;
  std::vector<Invocation> calls;
  for (const lockstep_op& part : PartsOf(*op))
    calls.push_back(
        {bug, part, AsInFirstCall(part, MemoryOf(*op, part, persistent), bug), scratch});
  if (calls.size() == 2) Miscompose(calls[0].op, calls[1].op, bug);

  for (size_t index = 0; const lockstep_op& part : PartsOf(*op)) {
    Invocation& call = calls[index++];
    Memory& memory = MemoryOf(*op, part, persistent);
    if (!memory.was_invoked) memory.first_b = part.add.b.data;
    if (bug("input-pointer-kept")) call.op.add.b.data = memory.first_b;
    if (bug("cell-address-kept") && memory.was_reset) call.op.lstm.c.data = memory.c_at_reset;
    if (OperatorOf(part.mode).since < 3) {
      for (const auto change : {Misread, AssumeWrongly, Misroute, Mispack}) change(call);
    }
    IsRecurrent(part.mode) ? InvokeSequence(call, memory)
                           : (IsUnary(part.mode)   ? Unary
                              : IsDense(part.mode) ? Dense
                                                   : Add)(call);
    memory.was_invoked = true;
    memory.just_reset = false;
  }
  return LOCKSTEP_OK;
}

lockstep_port PlantedPort(const Planted& planted) {
  static constexpr char kWithHiddenState[] =
      "add|sub|mul|fc|logistic|tanh|quantize|dequantize; rnn|lstm|birnn|bilstm|rnn-step|lstm-step "
      "!warm !resize";
  static constexpr auto kPrepares = Prepares(std::make_index_sequence<kSlots>());
  const bool clobbers = Bug(planted, LOCKSTEP_ADD_INT16)("remainder-clobbers-register");
  return {.version = LOCKSTEP_PORT_VERSION,
          .name = planted.faults[0]->name.data(),
          .chip = "any",
          .compiler = __VERSION__,
          .scope = planted.hidden_state ? kWithHiddenState : kEveryOperator.data(),
          .profile = planted.hardware->profile.data(),
          .hidden_state = planted.hidden_state,
          .query = Query,
          .prepare = kPrepares[SlotOf(planted)],
          .invoke = clobbers ? InvokeFromAssembly : Invoke,
          .reset = Reset,
          .reentrant = std::ranges::any_of(planted.faults, &Fault::on_threads)};
}

}  // namespace lockstep::faults
