// One loaded model on a port: the calls of lockstep_port.h, in their order, on guarded memory.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "conformance/targets/worker/arena.h"
#include "conformance/targets/worker/checked_call.h"
#include "conformance/targets/worker/guarded_memory.h"
#include "conformance/targets/worker/session.h"
#include "conformance/targets/worker/skew.h"
#include "models/ops/decode.h"

namespace lockstep {

// Throws the Refusal that a call's status amounts to, if any.
void Require(lockstep_status status, std::string_view call);

// Gives the outputs the shapes that the inputs imply. Throws a Refusal for an invalid model.
void ValidateAndSizeOutputs(Model& model, const SessionOptions& options);

class PortSession : public Session {
 public:
  // The model has been through ValidateAndSizeOutputs, and outlives the session.
  PortSession(const lockstep_port& port, BufferPool& pool, const Model& model,
              const SessionOptions& options);

  void Reset() override;
  void Write(const wire::Item& value) override;
  const char* Invoke() override;
  void InvokeAgain() override;
  wire::Item Read(int tensor) const override;

 private:
  // Which tensors' data a call may see.
  enum class Stage : uint8_t { kQuery, kPrepare, kReset, kInvoke };

  struct Slot {
    std::string name;  // empty for a tensor that is neither an input nor an output
    BufferPool::Handle buffer;
    std::optional<wire::ByteView> expected;  // for an input that the port must leave alone
  };

  const Model& model() const { return resized_ ? *resized_ : loaded_; }
  bool IsOutput(int tensor) const { return std::ranges::count(loaded_.outputs, tensor) > 0; }
  bool IsSecondPass(Host host) const { return options_.pass == 1 && options_.host == host; }
  const Slot& SlotAt(int tensor) const;
  int FirstEqual(int tensor) const;
  template <typename... Pointers>
  lockstep_status Call(const char* name, FloatMode mode, lockstep_status (*function)(Pointers...),
                       std::type_identity_t<Pointers>... arguments);
  void MoveStateAndScratch();
  std::span<uint8_t> Allocate(int tensor);
  BufferPool::Handle AllocateWorkspace(const char* name, size_t size);
  const lockstep_op* View(Stage stage);
  void Prepare();
  void CallPrepare(FloatMode mode);
  void PrepareAfterResize();
  void PlaceOutputs();
  void CheckMemory() const;

  const lockstep_port& port_;
  BufferPool& pool_;
  const Model& loaded_;
  const SessionOptions options_;
  const Stack stack_;
  std::optional<Model> resized_;
  bool needs_prepare_ = false;
  bool state_is_initial_ = true;
  std::vector<Slot> slots_;
  BufferPool::Handle persistent_, scratch_;
  std::vector<BufferPool::Handle> left_behind_;  // by the last move
  // If there is one, the port sees its copy of each slot, which is taken back after the call.
  std::optional<Arena> arena_;
  std::optional<Skew> skew_;
  Decoded view_, view_before_invoke_;
  lockstep_derived derived_ = {};
  Decoded channels_;  // whose arrays stay in place from one call to the next
};

}  // namespace lockstep
