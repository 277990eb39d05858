// One model in a library's interpreter. Each call may throw a Refusal with the library's own words.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "conformance/targets/worker/session.h"
#include "conformance/tflite/c_api.h"
#include "conformance/tflite/delegates.h"

namespace lockstep::tflite {

// Tensors are named by their index in the model.
class ModelInterpreter {
 public:
  // All but the delegate, which may be null, outlive it. The lists are the file's.
  ModelInterpreter(const CApi& api, const ExternalDelegate* delegate,
                   const std::vector<int>& inputs, const std::vector<int>& outputs,
                   wire::ByteView file);

  // For a graph, of which the delegate may take any part.
  void AllowFallback() { may_fall_back_ = true; }
  // Declines the model unless the user's delegate, if there is one, has taken an operator.
  void Allocate();
  void Resize(int tensor, const Shape& shape);
  // Both are false if the library has no such call, or refuses it. A tensor that a delegate has
  // given memory of its own stays there.
  bool Place(int tensor, Allocation allocation);
  bool ResetStates();
  void Invoke();

  // A state is reachable only in some libraries.
  bool Reaches(int tensor) const { return Find(tensor) != nullptr; }
  std::span<uint8_t> BytesOf(int tensor) const;
  Shape ShapeOf(int tensor) const;
  // Its bytes hold until the next call.
  wire::Item Read(int tensor) const;
  void Put(int tensor, wire::ByteView bytes) const;
  // A delegate that has an operator, or null.
  const char* Taker() const { return watcher_.Taker(); }
  const std::vector<int>& Delegated() const { return watcher_.delegated(); }

 private:
  template <typename T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  LoadedTensor* Find(int tensor) const;
  LoadedTensor* Get(int tensor) const;
  Type TypeOf(int tensor) const;
  void Require(bool succeeded, const char* function);
  void RequireDelegated() const;

  const CApi& api_;
  const std::map<int, int> inputs_, outputs_;  // their positions
  std::string errors_;
  bool may_fall_back_ = false;
  std::map<int, void*> placed_;
  Watcher watcher_;
  std::optional<ExternalDelegate::Instance> delegate_;
  Owned<LoadedModel> model_;
  Owned<Interpreter> interpreter_;
};

}  // namespace lockstep::tflite
