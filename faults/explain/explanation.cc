#include "faults/explain/explanation.h"

#include <fmt/core.h>

#include "conformance/judge/inner_values.h"
#include "faults/explain/planted_suspects.h"
#include "models/ops/instance.h"
#include "models/ops/sizes.h"
#include "models/ops/view.h"

namespace lockstep::faults {
namespace {

Array Slice(const Array& array, int64_t first, int32_t count) {
  const int size = TypeSize(array.type);
  const auto begin = array.bytes.begin() + first * size;
  return {array.type, {count}, Bytes(begin, begin + int64_t{count} * size)};
}

void AddStep(const Case& test, const Failure& failure,
             const std::vector<InnerValues::Quantity>& quantities, Explanation& explanation) {
  Instance instance(test.model);
  const auto parts = PartsOf(instance.View());
  const lockstep_op& part = failure.backward ? parts.back() : parts.front();
  const bool in_state = failure.kind == FailureKind::kState;
  const bool in_cell = in_state && failure.message.find("state c") != std::string::npos;
  const int64_t element = failure.element - (in_state ? 0 : part.direction.y_offset);
  for (const auto& [name, backward, values] : quantities) {
    if (backward != failure.backward) continue;
    const int32_t steps = values.shape[1], width = values.shape[2];
    // A state is what the last step left.
    const int step = !in_state ? failure.step : backward ? 0 : steps - 1;
    const bool of_outputs = name == "h" || name == "projection";
    const bool alone =
        !name.ends_with("_level") && (!part.lstm.projection.present || of_outputs != in_cell);
    explanation.place = fmt::format("call {}, {}step {}, row {}", failure.call,
                                    backward ? "backward, " : "", step, failure.row);
    explanation.values.push_back(
        {name, Slice(values, (int64_t{failure.row} * steps + step) * width, width),
         alone ? element : -1});
  }
}

// A float or hybrid FULLY_CONNECTED counts its elements within a row.
void AddElement(const Failure& failure, const std::vector<InnerValues::Quantity>& quantities,
                Explanation& explanation) {
  const bool in_row = failure.row >= 0;
  explanation.place =
      fmt::format("call {}, {}element {}", failure.call,
                  in_row ? fmt::format("row {}, ", failure.row) : "", failure.element);
  for (const auto& [name, backward, values] : quantities) {
    const int64_t width = in_row ? values.shape[1] : 1;
    const int64_t alone = name.ends_with("_level") ? -1 : in_row ? failure.element : 0;
    explanation.values.push_back(
        {name, Slice(values, in_row ? failure.row * width : failure.element, width),
         static_cast<int>(alone)});
  }
}

}  // namespace

Explanation Explain(const TargetRecord& record, Target& target, const Case& test,
                    Suspects& suspects) {
  Explanation explanation = {record.info.name, record.profile.name, test.name,
                             SolvedCase(test, record.profile.arithmetic).Run(record, target)};
  const InnerValues inner = InnerValuesOf(test, record.profile.arithmetic);
  explanation.parameters = inner.parameters;
  if (!explanation.verdict.failure) return explanation;

  const Failure& failure = *explanation.verdict.failure;
  if (IsNumeric(failure.kind) && !HasState(test.model.op)) {
    AddElement(failure, inner.calls[failure.call], explanation);
  } else if (IsNumeric(failure.kind)) {
    AddStep(test, failure, inner.calls[failure.call], explanation);
  }
  Replayer replayer(record, target);
  explanation.matches = suspects.Matching(/*job=*/0, replayer, test, failure);
  explanation.too_large = !inner.calls.empty() && Work(test) > kMaxSuspectedWork;
  return explanation;
}

}  // namespace lockstep::faults
