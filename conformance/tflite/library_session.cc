#include "conformance/tflite/library_session.h"

#include <fmt/core.h>

#include <algorithm>

#include "conformance/targets/protocol/poison.h"
#include "conformance/targets/worker/memory_checks.h"

namespace lockstep::tflite {
namespace {

using wire::Kind;

constexpr size_t kAlignment = 64;  // as in TFLite's arena, and it refuses less
constexpr size_t kOverread = 16;   // XNNPACK's kernels read this far past a tensor by design

wire::ByteView CopyInto(const GuardedBuffer& buffer, wire::ByteView bytes) {
  std::ranges::copy(bytes, buffer.bytes().begin());
  return buffer.bytes();
}

}  // namespace

LibrarySession::LibrarySession(const CApi& api, const ExternalDelegate* delegate, BufferPool& pool,
                               const Model& model, wire::ByteView file, SessionOptions options)
    : pool_(pool),
      model_(model),
      file_(file),
      options_(std::move(options)),
      loaded_file_(Allocate("the model's file", file.size(), /*written=*/false)),
      interpreter_(api, delegate, model.FedTensors(), model.outputs,
                   CopyInto(*loaded_file_, file)) {
  interpreter_.Allocate();
  for (int tensor = 0; tensor < std::ssize(model.tensors); ++tensor) {
    if (!model.tensors[tensor].is_variable) continue;
    states_.push_back(tensor);
    if (!interpreter_.Reaches(tensor)) continue;
    const wire::ByteView initial = interpreter_.BytesOf(tensor);
    initial_states_[tensor].assign(initial.begin(), initial.end());
  }
  GuardAll();
  for (const auto& [state, bytes] : initial_states_) interpreter_.Put(state, bytes);
}

void LibrarySession::Reset() {
  const bool by_library = interpreter_.ResetStates();
  if (!by_library && initial_states_.size() < states_.size())
    throw Refusal{Kind::Declined, "it can neither reset nor reach a state"};
  // The library leaves alone a state that is not in its arena.
  for (const auto& [state, bytes] : initial_states_) {
    if (!by_library || guarded_.contains(state)) interpreter_.Put(state, bytes);
  }
  state_is_initial_ = true;
}

void LibrarySession::Write(const wire::Item& value) {
  if (std::ranges::count(states_, value.number) > 0) {
    interpreter_.Put(value.number, value.bytes);
  } else {
    inputs_.insert_or_assign(value.number, value);
  }
}

const char* LibrarySession::Invoke() {
  ResizeInputs();
  // With nothing fed, a runtime may compute its output once and leave it there.
  for (const int output : model_.outputs) {
    if (!inputs_.empty()) Fill(interpreter_.BytesOf(output), wire::kPoison[options_.pass]);
  }
  for (const auto& [tensor, value] : inputs_) interpreter_.Put(tensor, value.bytes);
  interpreter_.Invoke();
  state_is_initial_ = false;
  CheckMemory();
  const char* const taker = interpreter_.Taker();
  return taker ? taker : "built-in kernel";
}

wire::Item LibrarySession::Read(int tensor) const {
  return interpreter_.Reaches(tensor) ? interpreter_.Read(tensor)
                                      : wire::Item{Kind::Hidden, tensor};
}

std::vector<std::string> LibrarySession::Skipped() const {
  if (options_.pass != 0) return {};
  std::vector<std::string> checks = {"guard scratch memory"};
  for (const std::vector<int>& tensors : {model_.FedTensors(), states_, model_.outputs}) {
    for (const int tensor : tensors) {
      if (!guarded_.contains(tensor) && tensor != options_.in_place)
        checks.push_back("guard " + TensorName(model_, tensor));
    }
  }
  return checks;
}

BufferPool::Handle LibrarySession::Allocate(std::string name, size_t size, bool written) {
  return pool_.Allocate(std::move(name), {.size = size,
                                          .alignment = kAlignment,
                                          .overread = kOverread,
                                          .placement = options_.placement,
                                          .canary = CanaryFor(written, options_.pass)});
}

void LibrarySession::Guard(int tensor, size_t size) {
  const bool written =
      model_.tensors[tensor].is_variable || std::ranges::count(model_.outputs, tensor);
  BufferPool::Handle buffer = Allocate(TensorName(model_, tensor), size, written);
  if (interpreter_.Place(tensor, {buffer->bytes().data(), size})) {
    guarded_.insert_or_assign(tensor, std::move(buffer));
  } else {
    guarded_.erase(tensor);  // a delegate may take a tensor over at a resize
  }
}

// An output can take an input's place only in memory of ours, so that needs it in both passes.
void LibrarySession::GuardAll() {
  if (options_.pass != 0 && options_.in_place == kAbsent) return;
  for (const std::vector<int>& tensors : {model_.FedTensors(), model_.outputs}) {
    for (const int tensor : tensors) {
      if (tensor != options_.in_place) Guard(tensor, interpreter_.BytesOf(tensor).size());
    }
  }
  for (const auto& [state, bytes] : initial_states_) Guard(state, bytes.size());
  if (options_.in_place != kAbsent) {
    const std::span<uint8_t> output = interpreter_.BytesOf(model_.outputs[0]);
    if (!interpreter_.Place(options_.in_place, {output.data(), output.size()}))
      throw Refusal{Kind::Declined, "it cannot put its output in an input's place"};
  }
  interpreter_.Allocate();
}

// Allocating resets the state by design, so it is put back, as a user would have to.
void LibrarySession::ResizeInputs() {
  const auto is_resized = [&](const auto& input) {
    return input.second.shape != interpreter_.ShapeOf(input.first);
  };
  if (std::ranges::none_of(inputs_, is_resized)) return;
  std::map<int, Bytes> saved;
  for (const int state : states_) {
    if (state_is_initial_ && !interpreter_.Reaches(state)) continue;
    const wire::ByteView bytes = interpreter_.BytesOf(state);
    saved[state].assign(bytes.begin(), bytes.end());
  }
  // Preparing touches no data, so until the new sizes are known any size may be claimed.
  for (const auto& [tensor, buffer] : guarded_)
    interpreter_.Place(tensor, {buffer->bytes().data(), SIZE_MAX});
  for (const auto& [tensor, value] : inputs_) interpreter_.Resize(tensor, value.shape);
  interpreter_.Allocate();
  GuardAll();
  for (const auto& [state, bytes] : saved) interpreter_.Put(state, bytes);
}

void LibrarySession::CheckMemory() const {
  CheckCanaries(*loaded_file_);
  for (const auto& [tensor, buffer] : guarded_) CheckCanaries(*buffer);
  if (!std::ranges::equal(loaded_file_->bytes(), file_))
    throw Refusal{Kind::InputChanged, "changed a constant in the model's file"};
  for (const auto& [tensor, value] : inputs_) {
    if (tensor != options_.in_place)
      CheckUnchanged(interpreter_.BytesOf(tensor), value.bytes, model_, tensor);
  }
}

}  // namespace lockstep::tflite
