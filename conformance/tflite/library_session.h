// One pass of a case on a library with the TFLite C API. In the first, each tensor that the library
// lets us place lies between guards. In the second all lie in its own arena, as they do for users.
#pragma once

#include <map>

#include "conformance/targets/worker/guarded_memory.h"
#include "conformance/targets/worker/session.h"
#include "conformance/tflite/interpreter.h"

namespace lockstep::tflite {

class LibrarySession : public Session {
 public:
  // All but the options outlive the session. `file` holds `model`; the delegate may be null.
  LibrarySession(const CApi& api, const ExternalDelegate* delegate, BufferPool& pool,
                 const Model& model, wire::ByteView file, SessionOptions options);

  void Reset() override;
  void Write(const wire::Item& value) override;
  const char* Invoke() override;
  void InvokeAgain() override { interpreter_.Invoke(); }
  wire::Item Read(int tensor) const override;
  std::vector<std::string> Skipped() const override;

 private:
  BufferPool::Handle Allocate(std::string name, size_t size, bool written);
  void Guard(int tensor, size_t size);
  void GuardAll();
  void ResizeInputs();
  void CheckMemory() const;

  BufferPool& pool_;
  const Model& model_;
  const wire::ByteView file_;
  const SessionOptions options_;
  std::vector<int> states_;
  std::map<int, Bytes> initial_states_;  // as the library set them
  bool state_is_initial_ = true;
  std::map<int, wire::Item> inputs_;  // they wait for the call, since a resize moves every tensor
  // The interpreter uses these to its end.
  std::map<int, BufferPool::Handle> guarded_;
  BufferPool::Handle loaded_file_;
  ModelInterpreter interpreter_;
};

}  // namespace lockstep::tflite
