#include "conformance/cases/capture/reference_runtime.h"

#include "base/error.h"
#include "models/formats/tflite_file.h"

namespace lockstep {
namespace {

bool HasFlexOperators(std::span<const uint8_t> model) {
  const auto* const codes = TfliteFile(model).root().operator_codes();
  return codes && std::any_of(codes->begin(), codes->end(), [](const schema::OperatorCode* code) {
           return flatbuffers::GetStringView(code->custom_code()).starts_with("Flex");
         });
}

}  // namespace

GraphOutcome ReferenceRuntime::Run(Kernels kernels, const GraphJob& job) try {
  const std::scoped_lock lock(mutex_);
  constexpr std::string_view kOptimized = "BUILTIN_WITHOUT_DEFAULT_DELEGATES";
  // The reference kernels go with no Flex operator, and lack a few versions of others.
  if (HasFlexOperators(job.file)) return Open("flex.txt", kOptimized).RunGraph(job);
  if (kernels == Kernels::kReference) {
    GraphOutcome outcome = Open("litert.txt", "BUILTIN_REF").RunGraph(job);
    if (outcome.ending != Ending::kDeclined) return outcome;
  }
  return Open("litert.txt", kOptimized).RunGraph(job);
} catch (const Stopped&) {
  throw;
} catch (const InputError& error) {
  return {.ending = Ending::kError, .message = error.what(), .was_tried = false};
}

Target& ReferenceRuntime::Open(std::string_view requirements, std::string_view resolver) {
  std::unique_ptr<Target>& target = targets_[{requirements, resolver}];
  if (!target) {
    target = StartWorker("LiteRT", InterpreterLaunch(requirements, resolver, options_),
                         options_.timeout_seconds, options_.stop);
  }
  return *target;
}

}  // namespace lockstep
