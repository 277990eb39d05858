#include "conformance/judge/judge.h"

#include <fmt/core.h>

#include "conformance/judge/compare.h"
#include "conformance/judge/tally.h"
#include "models/ops/instance.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

FailureKind KindOf(Ending ending) {
  switch (ending) {
    case Ending::kStrayWrite:
      return FailureKind::kMemory;
    case Ending::kInputChanged:
      return FailureKind::kInputChanged;
    case Ending::kNotRepeatable:
      return FailureKind::kNotRepeatable;
    case Ending::kCrashed:
      return FailureKind::kCrash;
    case Ending::kTimedOut:
      return FailureKind::kTimeout;
    default:
      return FailureKind::kError;
  }
}

Verdict JudgeInvalid(const Outcome& outcome) {
  switch (outcome.ending) {
    case Ending::kCrashed:
    case Ending::kTimedOut:
      return FailedVerdict({KindOf(outcome.ending), outcome.message});
    case Ending::kDeclined:
    case Ending::kError:
      return {.status = Status::kRefused};
    default:
      return {.status = Status::kAccepted};
  }
}

std::string Describe(Type type, const Shape& shape) { return TypeName(type) + ShapeText(shape); }

bool SameLayout(const Array& actual, const Array& expected) {
  return actual.type == expected.type && actual.bytes.size() == expected.bytes.size();
}

std::optional<Failure> ShapeFailure(const Expectation& expected, const Outcome& outcome) {
  if (outcome.calls.size() != expected.calls.size()) {
    return Failure{FailureKind::kError, fmt::format("{} of {} calls gave an output",
                                                    outcome.calls.size(), expected.calls.size())};
  }
  for (int call = 0; call < std::ssize(expected.calls); ++call) {
    const auto failure = [&](const char* name, const Array& got, const Array& wanted) {
      return Failure{.kind = FailureKind::kShape,
                     .message = fmt::format("call {}, {}: got {}, expected {}", call, name,
                                            Describe(got.type, got.shape),
                                            Describe(wanted.type, wanted.shape)),
                     .call = call};
    };
    const auto& [output, states] = outcome.calls[call];
    const CallResult& wanted = expected.calls[call];
    if (!SameLayout(output, wanted.output) || output.shape != wanted.output.shape) {
      return failure("output", output, wanted.output);
    }
    if (states.size() > wanted.states.size())
      return Failure{FailureKind::kShape, "too many states"};
    for (size_t state = 0; state < states.size(); ++state) {
      if (states[state] && !SameLayout(*states[state], *wanted.states[state])) {
        return failure(state == 0 ? "state h" : "state c", *states[state], *wanted.states[state]);
      }
    }
  }
  return std::nullopt;
}

std::optional<Failure> InferenceFailure(const Model& model, const Outcome& outcome) {
  if (!outcome.inferred) return std::nullopt;
  const Inferred right = InferStatic(model).value();
  if (*outcome.inferred == right) return std::nullopt;
  return Failure{FailureKind::kInference,
                 fmt::format("the output was inferred as {}, expected {}",
                             Describe(outcome.inferred->type, outcome.inferred->shape),
                             Describe(right.type, right.shape))};
}

bool IsFinite(const Bytes& floats) {
  const std::span values(reinterpret_cast<const float*>(floats.data()), floats.size() / 4);
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

bool IsFinite(const Case& test, const Expectation& expected) {
  bool finite = true;
  for (const Tensor& tensor : test.model.tensors) {
    finite &= tensor.type != LOCKSTEP_FLOAT32 || !tensor.data || IsFinite(*tensor.data);
  }
  for (const Call& call : test.calls) {
    for (const Write& write : call.writes) {
      finite &= write.value.type != LOCKSTEP_FLOAT32 || IsFinite(write.value.bytes);
    }
  }
  for (const CallResult& call : expected.calls) finite &= IsFinite(call.output.bytes);
  return finite;
}

Verdict NotJudged(std::string reason) {
  return {.status = Status::kInconclusive, .note = "not judged by value: " + std::move(reason)};
}

Verdict JudgeValues(const Case& test, const Expectation& expected, const Outcome& outcome,
                    const Profile& profile) {
  const Situations& seen = expected.situations;
  if (seen.HasAnywhere(kOverflow)) return NotJudged("a rescaled value overflows 32 bits");
  if (test.model.op == Op::kAdd || test.model.Input(0)->type != LOCKSTEP_FLOAT32) {
    return CompareExactly(test, expected, outcome, profile);
  }
  if (!IsFinite(test, expected)) return NotJudged("the data or the exact result is not finite");
  Verdict verdict = CompareAnchored(test, outcome, profile);
  const bool minute_row =
      seen.Has(Site::kXRow, kTiny) || seen.Has(Site::kHRow, kTiny) || seen.Has(Site::kMRow, kTiny);
  if (verdict.failure && minute_row) return NotJudged("a row is too small to be quantized");
  return verdict;
}

Verdict JudgeValid(const Case& test, const Expectation& expected, const Outcome& outcome,
                   const Profile& profile) {
  if (outcome.ending == Ending::kDeclined) {
    return {.status = Status::kUnsupported, .note = outcome.message};
  }
  if (outcome.ending != Ending::kCompleted) {
    return FailedVerdict({KindOf(outcome.ending), outcome.message});
  }
  std::optional<Failure> failure = ShapeFailure(expected, outcome);
  if (failure) return FailedVerdict(std::move(*failure));
  Verdict verdict = JudgeValues(test, expected, outcome, profile);
  if (!verdict.failure) failure = InferenceFailure(test.model, outcome);
  return failure ? FailedVerdict(std::move(*failure)) : verdict;
}

}  // namespace

Expectation Expect(const Case& test, const reference::Arithmetic& arithmetic) {
  if (!Validate(test.model).empty()) return {};
  Expectation expected = {.valid = true};
  Instance instance(test.model);
  for (const Call& call : test.calls) {
    instance.Apply(call);
    reference::Invoke(instance.View(), arithmetic, expected.situations);
    CallResult& result = expected.calls.emplace_back(CallResult{instance.output()});
    for (const int state : test.model.StateTensors())
      result.states.push_back(instance.value(state));
  }
  return expected;
}

Verdict Judge(const Case& test, const Expectation& expected, const Outcome& outcome,
              const Profile& profile) {
  Verdict verdict =
      expected.valid ? JudgeValid(test, expected, outcome, profile) : JudgeInvalid(outcome);
  verdict.skipped = outcome.skipped;
  verdict.paths = outcome.paths;
  return verdict;
}

}  // namespace lockstep
