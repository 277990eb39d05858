// The pinned LiteRT, which gives a whole model's values.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "conformance/targets/launches.h"

namespace lockstep {

class ReferenceRuntime {
 public:
  enum class Kernels : uint8_t { kReference, kOptimized };

  explicit ReferenceRuntime(TargetOptions options) : options_(std::move(options)) {}

  // Installs what it needs on first use, which for Flex operators is TensorFlow. If that fails, so
  // does the outcome. Any thread may call this.
  GraphOutcome Run(Kernels kernels, const GraphJob& job);

 private:
  Target& Open(std::string_view requirements, std::string_view resolver);

  const TargetOptions options_;
  std::mutex mutex_;
  std::map<std::pair<std::string_view, std::string_view>, std::unique_ptr<Target>> targets_;
};

}  // namespace lockstep
