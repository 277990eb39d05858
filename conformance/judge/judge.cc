#include "conformance/judge/judge.h"

#include <fmt/core.h>

#include "base/words.h"
#include "conformance/judge/compare.h"
#include "conformance/judge/evidence.h"
#include "conformance/judge/loading.h"
#include "conformance/judge/tally.h"
#include "conformance/targets/protocol/second_pass.h"
#include "models/ops/instance.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

Verdict JudgeInvalid(const Outcome& outcome) {
  switch (outcome.ending) {
    case Ending::kCrashed:
    case Ending::kTimedOut:
      return FailedVerdict({KindOf(outcome.ending), outcome.message});
    case Ending::kDeclined:
    case Ending::kError:
      return {.status = Status::kRefused,
              .note = outcome.message.starts_with(kInvalidModel) ? kRefusedByWorker : ""};
    default:
      return {.status = Status::kAccepted};
  }
}

std::string Describe(Type type, const Shape& shape) { return TypeName(type) + ShapeText(shape); }

bool SameLayout(const Array& actual, const Array& expected) {
  return actual.type == expected.type && actual.bytes.size() == expected.bytes.size();
}

std::optional<Failure> ShapeFailure(Op op, const Expectation& expected, const Outcome& outcome) {
  if (outcome.calls.size() != expected.calls.size()) {
    return Failure{FailureKind::kError, fmt::format("{} of {} calls gave an output",
                                                    outcome.calls.size(), expected.calls.size())};
  }
  for (int call = 0; call < std::ssize(expected.calls); ++call) {
    const auto failure = [&](const std::string& name, const Array& got, const Array& wanted) {
      return Failure{.kind = FailureKind::kShape,
                     .message = fmt::format("call {}, {}: got {}, expected {}", call, name,
                                            Describe(got.type, got.shape),
                                            Describe(wanted.type, wanted.shape)),
                     .call = call};
    };
    const auto& [outputs, states] = outcome.calls[call];
    const CallResult& wanted = expected.calls[call];
    if (outputs.size() != wanted.outputs.size() || states.size() > wanted.states.size()) {
      return Failure{FailureKind::kShape, "a wrong number of outputs or states"};
    }
    for (size_t index = 0; index < outputs.size(); ++index) {
      const Array &got = outputs[index], &right = wanted.outputs[index];
      if (SameLayout(got, right) && got.shape == right.shape) continue;
      return failure(outputs.size() == 1 ? "output" : "output " + OutputName(op, index), got,
                     right);
    }
    for (size_t state = 0; state < states.size(); ++state) {
      if (states[state] && !SameLayout(*states[state], *wanted.states[state])) {
        return failure("state " + StateNames(op)[state], *states[state], *wanted.states[state]);
      }
    }
  }
  return std::nullopt;
}

std::optional<Failure> InferenceFailure(const Model& model, const Outcome& outcome) {
  const std::vector<Inferred> right = InferStatic(model);
  if (outcome.inferred.empty() || outcome.inferred == right) return std::nullopt;
  const auto text = [](const std::vector<Inferred>& outputs) {
    std::vector<std::string> parts;
    for (const auto& [type, shape] : outputs) parts.push_back(Describe(type, shape));
    return Join(parts, " and ");
  };
  return Failure{FailureKind::kInference, fmt::format("the output was inferred as {}, expected {}",
                                                      text(outcome.inferred), text(right))};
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
  for (const CallResult& call : expected.calls) {
    for (const Array& output : call.outputs) finite &= IsFinite(output.bytes);
  }
  return finite;
}

Verdict NotJudged(std::string reason) {
  return {.status = Status::kInconclusive, .note = "not judged by value: " + std::move(reason)};
}

Verdict Compare(const Case& test, const Expectation& expected, const Outcome& outcome,
                const Profile& profile) {
  switch (CriterionOf(*ModeOf(test.model))) {
    case Criterion::kByElement:
      return CompareElements(test, expected, outcome, profile);
    case Criterion::kByStep:
      return profile.one_step_lstm
                 ? CompareToOneStep(test, expected.undefined_steps, outcome, profile)
                 : CompareExactly(test, expected, outcome);
    case Criterion::kByBounds:
      return CompareAnchored(test, expected.undefined_steps, outcome, profile);
  }
}

// Each row is judged as far as it has a result. If that leaves too little, the note says why.
Verdict JudgeValues(const Case& test, const Expectation& expected, const Outcome& outcome,
                    const Profile& profile) {
  const Case& loaded = expected.loaded ? *expected.loaded : test;
  std::optional<Verdict> excuse;
  if (expected.situations.HasAnywhere(kOverflow)) {
    excuse = NotJudged("a rescaled value overflows 32 bits");
  } else if (CriterionOf(*ModeOf(test.model)) == Criterion::kByBounds &&
             !IsFinite(loaded, expected)) {
    excuse = expected.loaded ? OutOfRange(profile.arithmetic.value_format)
                             : NotJudged("the data or the exact result is not finite");
  }
  const bool by_rows = !profile.as_in_edition_3;
  if (excuse && !by_rows) return *excuse;
  const Verdict verdict = Compare(loaded, expected, outcome, profile);
  if (!excuse && expected.HasMinuteRow()) excuse = NotJudged("a row is too small to be quantized");
  const bool excused =
      by_rows ? verdict.status == Status::kInconclusive : IsFailure(verdict.status);
  return excuse && excused ? *excuse : verdict;
}

Verdict JudgeValid(const Case& test, const Expectation& expected, const Outcome& outcome,
                   const Profile& profile) {
  if (outcome.ending == Ending::kDeclined || outcome.ending == Ending::kTooLarge) {
    return {.status = Status::kUnsupported, .note = outcome.message};
  }
  // Which elements a vector loop takes follows the alignment, and both loops may be right.
  if (outcome.ending == Ending::kNotRepeatable && !outcome.second_calls.empty()) {
    Outcome both = outcome;
    both.ending = Ending::kCompleted;
    if (Verdict verdict = JudgeValid(test, expected, both, profile); !verdict.failure)
      return verdict;
  }
  if (outcome.ending != Ending::kCompleted) {
    return FailedVerdict({KindOf(outcome.ending), outcome.message});
  }
  std::optional<Failure> failure = ShapeFailure(test.model.op, expected, outcome);
  if (failure) return FailedVerdict(std::move(*failure));
  Verdict verdict = JudgeValues(test, expected, outcome, profile);
  if (verdict.failure) return verdict;
  failure = InferenceFailure(test.model, outcome);
  if (!failure && !outcome.second_calls.empty()) {
    const Verdict second = JudgeValid(test, expected, {.calls = outcome.second_calls}, profile);
    if (second.failure) failure = *second.failure;
    if (failure) failure->message.insert(0, fmt::format("{}, in ", SecondPassText(test.host)));
  }
  return failure ? FailedVerdict(std::move(*failure)) : verdict;
}

}  // namespace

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
    case Ending::kClobbered:
      return FailureKind::kConvention;
    default:
      return FailureKind::kError;
  }
}

Criterion CriterionOf(Mode mode) {
  return ForKindOf(mode, Criterion::kByElement, Criterion::kByElement,
                   IsQuantized(mode) ? Criterion::kByElement : Criterion::kByBounds,
                   IsQuantized(mode) ? Criterion::kByStep : Criterion::kByBounds);
}

Expectation Expect(const Case& test, const reference::Arithmetic& arithmetic,
                   std::vector<reference::Trace>* traces) {
  if (!IsValid(test)) return {};
  if (!arithmetic.micro_lstm) {
    const std::vector<std::string> problems = ProblemsWithoutMicroLstm(test.model);
    if (!problems.empty()) return {.undefined = Join(problems, "; ")};
  }
  Expectation expected = {.valid = true, .loaded = AsLoadedIn(arithmetic.value_format, test)};
  const Case& loaded = expected.loaded ? *expected.loaded : test;
  Instance instance(loaded.model);
  for (const Call& call : loaded.calls) {
    instance.Apply(call);
    reference::Trace trace(traces != nullptr);
    const lockstep_op& op = instance.View();
    reference::Invoke(op, arithmetic, expected.situations, trace);
    expected.undefined_steps.Add(loaded.model, call, op, trace);
    expected.calls.push_back(instance.Result());
    if (traces) traces->push_back(std::move(trace));
  }
  return expected;
}

Verdict Judge(const Case& test, const Expectation& expected, const Outcome& outcome,
              const Profile& profile) {
  if (!expected.undefined.empty()) return {.status = Status::kInvalid, .note = expected.undefined};
  Verdict verdict =
      expected.valid ? JudgeValid(test, expected, outcome, profile) : JudgeInvalid(outcome);
  if (verdict.status == Status::kAccepted && profile.arithmetic.micro_lstm &&
      Validate(test.model).empty())
    verdict = {.status = Status::kInconclusive, .note = "tflite-micro's LSTM need not refuse this"};
  verdict.skipped = outcome.skipped;
  verdict.paths = outcome.paths;
  verdict.trace = outcome.trace;
  if (outcome.cost) verdict.cost = std::make_shared<Cost>(*outcome.cost);
  return verdict;
}

}  // namespace lockstep
