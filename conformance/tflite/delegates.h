// A user's external delegate, and ours, which only watches.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "conformance/targets/worker/shared_library.h"
#include "conformance/tflite/abi.h"

namespace lockstep::tflite {

class ExternalDelegate {
 public:
  using Instance = std::unique_ptr<Delegate, void (*)(Delegate*)>;

  // Each option is KEY=VALUE. Both throw InputError, with the delegate's own words if it has any.
  ExternalDelegate(const std::string& path, const std::vector<std::string>& options);
  // A delegate may serve only one interpreter.
  Instance Create() const;

  const std::string& path() const { return library_.path(); }

 private:
  SharedLibrary library_;
  std::vector<std::string> keys_, values_;
  Delegate* (*create_)(const char* const* keys, const char* const* values, size_t count,
                       void (*report)(const char*)) = nullptr;
  void (*destroy_)(Delegate*) = nullptr;
};

// The C API does not say who runs an operator, but it tells a delegate. This one takes nothing. It
// is applied after the user's, again after a resize, and before the library's default delegate.
class Watcher {
 public:
  Watcher();
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  Delegate* delegate() { return &delegate_; }

  // The tensors that a delegate before this one computes in the first subgraph.
  const std::vector<int>& delegated() const { return delegated_; }
  // The name of a delegate that has an operator there now, or null if the library's kernels have
  // all.
  const char* Taker() const;

 private:
  void NoteDelegated();
  std::vector<std::pair<const Node*, const Registration*>> Partitions() const;

  Delegate delegate_;
  Context* context_ = nullptr;
  Context functions_ = {};  // the context has them only while a delegate prepares
  std::vector<int> delegated_;
};

}  // namespace lockstep::tflite
