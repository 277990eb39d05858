// A library with one wrong fast path behind a dispatcher, in front of the reference kernels.
#pragma once

#include <cstring>
#include <deque>
#include <span>
#include <vector>

#include "models/lockstep_port.h"

namespace fast_paths {

// One invocation, as a fast path understands it.
class Call {
 public:
  explicit Call(const lockstep_op& given) : op(given) {}

  // Computes `op` as it is now, rightly. It derives the integer parameters from the scales.
  void Run() const;

  template <typename T>
  static std::span<T> Values(const lockstep_tensor& tensor) {
    return {static_cast<T*>(tensor.data), static_cast<size_t>(tensor.count)};
  }

  // Points one of `op`'s inputs at a copy that may be changed.
  template <typename T>
  std::span<T> Copy(lockstep_tensor& tensor) {
    const std::span bytes = std::as_bytes(Values<T>(tensor));
    tensor.data = copies_.emplace_back(bytes.begin(), bytes.end()).data();
    return Values<T>(tensor);
  }

  lockstep_op op;

 private:
  std::deque<std::vector<std::byte>> copies_;
};

struct FastPath {
  const char* name;
  const char* witness;  // a recipe that it fails. Its first two words are the path's mode.
  bool (*takes)(const lockstep_op& op);
  void (*run)(Call& call);
};

std::span<const FastPath> RecurrentPaths();
std::span<const FastPath> MixedPaths();

}  // namespace fast_paths
