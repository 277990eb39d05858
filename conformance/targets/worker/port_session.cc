#include "conformance/targets/worker/port_session.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "conformance/targets/protocol/poison.h"
#include "conformance/targets/protocol/target.h"
#include "conformance/targets/worker/memory_checks.h"
#include "conformance/targets/worker/tracer.h"
#include "models/ops/infer.h"
#include "models/ops/instance.h"
#include "models/ops/sizes.h"
#include "models/ops/validate.h"
#include "reference/reference.h"

namespace lockstep {
namespace {

using wire::Kind;
using wire::kPoison;

constexpr size_t kMaxWorkspaceBytes = 1 << 30;

// No other key of a profile changes the derived parameters. A host that sends none leaves the name.
reference::Arithmetic ArithmeticOf(const lockstep_port& port, const Settings& settings) {
  const auto setting = settings.find(kMicroLstmSetting);
  if (setting != settings.end()) return {.micro_lstm = setting->second == "true"};
  return {.micro_lstm = port.profile && std::string_view(port.profile) == "micro"};
}

}  // namespace

void Require(lockstep_status status, std::string_view call) {
  if (status == LOCKSTEP_OK) return;
  if (status == LOCKSTEP_UNSUPPORTED) {
    throw Refusal{Kind::Declined, fmt::format("{} returned LOCKSTEP_UNSUPPORTED", call)};
  }
  throw Refusal{Kind::Error, status == LOCKSTEP_ERROR
                                 ? fmt::format("{} returned LOCKSTEP_ERROR", call)
                                 : fmt::format("{} returned the unknown status {}", call,
                                               static_cast<int>(status))};
}

void ValidateAndSizeOutputs(Model& model, const SessionOptions& options) {
  // With the setting, the host has found the model valid under the target's profile.
  const auto problems =
      options.settings.contains(kMicroLstmSetting) ? Validate(model) : ValidateStrictly(model);
  if (!problems.empty()) {
    throw Refusal{Kind::Error, kInvalidModel + problems[0]};
  }
  SizeOutputs(model);
}

PortSession::PortSession(const lockstep_port& port, BufferPool& pool, const Model& model,
                         const SessionOptions& options)
    : port_(port),
      pool_(pool),
      loaded_(model),
      options_(options),
      stack_(options.seed, options.pass),
      slots_(model.tensors.size()) {
  if (!options.is_decoy && options.pass == 0) ClearStack();
  if (options.pass == 1 && SkewsOperands(options.host)) skew_.emplace(options.seed, model);
  for (const int index : model.outputs) slots_[index].name = TensorName(model, index);
  for (int position = 0; position < std::ssize(model.inputs); ++position) {
    const int index = model.inputs[position];
    if (index == kAbsent || !slots_[index].name.empty()) continue;
    slots_[index].name = InputName(model.op, position);
    const Tensor& tensor = model.tensors[index];
    if (tensor.data) {
      slots_[index].expected = wire::ByteView(*tensor.data).first(ByteCount(tensor));
      std::ranges::copy(*slots_[index].expected, Allocate(index).begin());
    } else if (tensor.is_variable) {
      Fill(Allocate(index), kPoison[options.pass]);
    }
  }
  Prepare();
  Reset();
}

template <typename... Pointers>
lockstep_status PortSession::Call(const char* name, FloatMode mode,
                                  lockstep_status (*function)(Pointers...),
                                  std::type_identity_t<Pointers>... arguments) {
  const Tracer::Scope traced(options_.is_decoy    ? Tracer::Phase::kOff
                             : options_.pass == 0 ? Tracer::Phase::kFirstPass
                                                  : Tracer::Phase::kSecondPass);
  if (options_.host == Host::kPlain) return CallUnderTest(function, arguments...);
  const auto for_each_copy = [&](auto copy) {
    for (int index = 0; arena_ && index < std::ssize(slots_); ++index) {
      if (slots_[index].buffer) copy(slots_[index].buffer->bytes(), arena_->Of(index));
    }
  };
  for_each_copy([](auto own, auto in_arena) { std::ranges::copy(own, in_arena.begin()); });
  const auto [status, clobbered] =
      CheckedCall(reinterpret_cast<void (*)()>(function), {arguments...}, mode, stack_);
  for_each_copy([](auto own, auto in_arena) { std::ranges::copy(in_arena, own.begin()); });
  if (!clobbered.empty())
    throw Refusal{Kind::Clobbered, fmt::format("{} did not restore {}", name, clobbered)};
  return status;
}

void PortSession::Reset() {
  if (port_.reset) {
    Require(Call("reset", FloatMode::kUsual, port_.reset, View(Stage::kReset),
                 persistent_->bytes().data()),
            "reset");
  } else {
    for (const int state : loaded_.StateTensors()) {
      std::ranges::copy(InitialState(loaded_.tensors[state]).bytes,
                        slots_[state].buffer->bytes().begin());
    }
  }
  state_is_initial_ = true;
}

void PortSession::Write(const wire::Item& value) {
  const int index = value.number;
  const Slot& slot = SlotAt(index);
  const Tensor& tensor = loaded_.tensors[index];
  if (tensor.is_variable && port_.hidden_state) {
    throw Refusal{Kind::Declined, "its state is hidden, so it cannot be written"};
  }
  if (!tensor.is_variable && value.shape != model().tensors[index].shape) {
    if (!resized_) resized_ = loaded_;
    resized_->tensors[index].shape = value.shape;
    needs_prepare_ = true;
  }
  if (tensor.data || IsOutput(index) || value.type != tensor.type ||
      value.bytes.size() != ByteCount(model().tensors[index])) {
    throw Refusal{Kind::Error, fmt::format("{} cannot take this value", slot.name)};
  }
  // An input moves at every write, which exposes a port that kept the last call's pointer.
  std::ranges::copy(value.bytes,
                    (tensor.is_variable ? slot.buffer->bytes() : Allocate(index)).begin());
  if (!tensor.is_variable && index != options_.in_place) slots_[index].expected = value.bytes;
}

const char* PortSession::Invoke() {
  for (const int index : loaded_.inputs) {
    if (index != kAbsent && !slots_[index].buffer) {
      throw Refusal{Kind::Error, fmt::format("{} was never written", slots_[index].name)};
    }
  }
  if (needs_prepare_) PrepareAfterResize();
  PlaceOutputs();
  if (IsSecondPass(Host::kMoving)) MoveStateAndScratch();
  Fill(scratch_->bytes(), kPoison[options_.pass]);
  const char* path = nullptr;
  // Another mode changes right results, so only the decoy meets it, and only after a call in the
  // usual mode has had the chance to make any tables.
  const FloatMode mode =
      options_.is_decoy && !state_is_initial_ ? FloatMode::kOther : FloatMode::kUsual;
  const lockstep_status status = Call("invoke", mode, port_.invoke, View(Stage::kInvoke),
                                      persistent_->bytes().data(), scratch_->bytes().data(), &path);
  state_is_initial_ = false;
  CheckMemory();
  Require(status, "invoke");
  return path;
}

void PortSession::InvokeAgain() {
  const char* path = nullptr;
  port_.invoke(&view_.op, persistent_->bytes().data(), scratch_->bytes().data(), &path);
}

wire::Item PortSession::Read(int tensor) const {
  const Slot& slot = SlotAt(tensor);
  const Tensor& declared = model().tensors[tensor];
  if (!slot.buffer || (declared.is_variable && port_.hidden_state)) return {Kind::Hidden, tensor};
  return {Kind::Value, tensor, declared.type, declared.shape, slot.buffer->bytes()};
}

const PortSession::Slot& PortSession::SlotAt(int tensor) const {
  if (tensor < 0 || tensor >= std::ssize(slots_) || slots_[tensor].name.empty()) {
    throw Refusal{Kind::Error, fmt::format("the operator does not use tensor {}", tensor)};
  }
  return slots_[tensor];
}

// Among the inputs that are only read, and are constant or not alike.
int PortSession::FirstEqual(int tensor) const {
  const std::optional<wire::ByteView>& own = slots_[tensor].expected;
  for (int index = 0; own && index < tensor; ++index) {
    const Tensor &one = loaded_.tensors[index], &other = loaded_.tensors[tensor];
    if (slots_[index].expected && one.type == other.type && !one.data == !other.data &&
        std::ranges::equal(*slots_[index].expected, *own))
      return index;
  }
  return tensor;
}

void PortSession::MoveStateAndScratch() {
  std::vector<BufferPool::Handle> old;
  const size_t size = scratch_->bytes().size();
  old.push_back(std::exchange(scratch_, AllocateWorkspace("scratch memory", size)));
  for (const int state : loaded_.StateTensors()) {
    old.push_back(std::move(slots_[state].buffer));
    std::ranges::copy(old.back()->bytes(), Allocate(state).begin());
  }
  for (const BufferPool::Handle& buffer : old) Fill(buffer->bytes(), kPoison[options_.pass]);
  left_behind_ = std::move(old);
}

std::span<uint8_t> PortSession::Allocate(int tensor) {
  const Tensor& declared = model().tensors[tensor];
  const bool written = IsOutput(tensor) || tensor == options_.in_place || declared.is_variable;
  Slot& slot = slots_[tensor];
  const BufferLayout layout = {
      .size = ByteCount(declared),
      .alignment = std::max<size_t>(port_.alignment, TypeSize(declared.type)),
      .overread = IsOutput(tensor) ? 0 : port_.overread,
      .placement = options_.placement,
      .canary = CanaryFor(written, options_.pass)};
  slot.buffer = pool_.Allocate(slot.name, skew_ ? skew_->Of(declared.name, layout) : layout);
  return slot.buffer->bytes();
}

BufferPool::Handle PortSession::AllocateWorkspace(const char* name, size_t size) {
  if (size > kMaxWorkspaceBytes) {
    throw Refusal{Kind::Error, fmt::format("query asked for {} bytes of {}; the limit is {}", size,
                                           name, kMaxWorkspaceBytes)};
  }
  return pool_.Allocate(name, {.size = size,
                               .alignment = LOCKSTEP_WORKSPACE_ALIGNMENT,
                               .placement = options_.placement,
                               .canary = CanaryFor(/*written=*/true, options_.pass)});
}

const lockstep_op* PortSession::View(Stage stage) {
  std::vector<void*> data(slots_.size());
  for (size_t index = 0; index < slots_.size(); ++index) {
    const Tensor& tensor = loaded_.tensors[index];
    const Stage from = tensor.data          ? Stage::kPrepare
                       : tensor.is_variable ? Stage::kReset
                                            : Stage::kInvoke;
    if (stage < from || !slots_[index].buffer) continue;
    data[index] =
        (arena_ ? arena_->Of(FirstEqual(static_cast<int>(index))) : slots_[index].buffer->bytes())
            .data();
  }
  if (options_.in_place != kAbsent) data[options_.in_place] = data[loaded_.outputs[0]];
  const bool apart = IsSecondPass(Host::kMoving) && stage != Stage::kInvoke;
  Decoded& view = apart ? view_before_invoke_ : view_;
  view = Decode(model(), data);
  if (stage == Stage::kQuery) {
    derived_ = reference::Derive(view.op, ArithmeticOf(port_, options_.settings));
    reference::DeriveChannels(channels_ = Decode(model(), data));
  }
  view.SetDerived(&derived_);
  view.op.channels = channels_.op.channels;
  return &view.op;
}

void PortSession::Prepare() {
  if (options_.in_place != kAbsent) SlotAt(options_.in_place);
  lockstep_sizes sizes = {};
  if (IsSecondPass(Host::kArena))
    arena_.emplace(model(), port_, options_.placement, CanaryFor(/*written=*/true, options_.pass),
                   pool_);
  Require(Call("query", FloatMode::kUsual, port_.query, View(Stage::kQuery), &sizes), "query");
  persistent_ = AllocateWorkspace("persistent memory", sizes.persistent);
  scratch_ = AllocateWorkspace("scratch memory", sizes.scratch);
  // What this one makes is thrown away, and the first pass has made any tables.
  if (skew_) CallPrepare(FloatMode::kOther);
  CallPrepare(FloatMode::kUsual);
}

void PortSession::CallPrepare(FloatMode mode) {
  Fill(persistent_->bytes(), kPoison[options_.pass]);
  if (!port_.prepare) return;
  const lockstep_status status =
      Call("prepare", mode, port_.prepare, View(Stage::kPrepare), persistent_->bytes().data());
  CheckCanaries(*persistent_);
  Require(status, "prepare");
}

void PortSession::PrepareAfterResize() {
  const bool loses_state = port_.hidden_state && HasState(loaded_.op);
  if (loses_state && !state_is_initial_) {
    throw Refusal{Kind::Declined, "its state is hidden, so it cannot outlast a resize"};
  }
  ValidateAndSizeOutputs(*resized_, options_);
  for (const int output : loaded_.outputs) slots_[output].buffer.reset();
  Prepare();
  if (loses_state) Reset();
  needs_prepare_ = false;
}

void PortSession::PlaceOutputs() {
  if (options_.in_place == kAbsent) {
    for (const int index : loaded_.outputs) Fill(Allocate(index), kPoison[options_.pass]);
    return;
  }
  Slot& input = slots_[options_.in_place];
  if (input.expected ||
      input.buffer->bytes().size() != ByteCount(model().tensors[loaded_.outputs[0]])) {
    throw Refusal{Kind::Error, fmt::format("y cannot take the place of {}", input.name)};
  }
  slots_[loaded_.outputs[0]].buffer = std::move(input.buffer);
}

void PortSession::CheckMemory() const {
  CheckCanaries(*persistent_);
  CheckCanaries(*scratch_);
  if (arena_) CheckCanaries(arena_->block());
  for (const BufferPool::Handle& buffer : left_behind_) {
    if (IsFilled(buffer->bytes(), kPoison[options_.pass])) continue;
    throw Refusal{Kind::StrayWrite,
                  fmt::format("wrote to where {} lay in an earlier call", buffer->name())};
  }
  for (int index = 0; index < std::ssize(slots_); ++index) {
    const Slot& slot = slots_[index];
    if (!slot.buffer) continue;
    CheckCanaries(*slot.buffer);
    if (slot.expected) CheckUnchanged(slot.buffer->bytes(), *slot.expected, loaded_, index);
  }
}

}  // namespace lockstep
