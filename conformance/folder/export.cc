#include "conformance/folder/export.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "base/words.h"
#include "conformance/judge/case_bounds.h"
#include "conformance/judge/leeway.h"

namespace lockstep {
namespace {

void Store(Interval bound, const CaseBounds::Element& at, OutputBounds& bounds) {
  const auto low = static_cast<float>(bound.low), high = static_cast<float>(bound.high);
  bounds.lower[at.output].As<float>()[at.index] =
      low > bound.low ? std::nextafter(low, -INFINITY) : low;
  bounds.upper[at.output].As<float>()[at.index] =
      high < bound.high ? std::nextafter(high, INFINITY) : high;
}

// The judge starts each step from the target's own last output. With no target to ask, h is carried
// as an interval too, which widens at every step. The result is empty once that says little.
std::vector<OutputBounds> PlainBounds(const Case& test, const Expectation& expected,
                                      const Profile& profile) {
  CaseBounds walker(test.model, profile);
  std::vector<OutputBounds> result;
  int64_t elements = 0, weak = 0;
  for (const Call& call : test.calls) {
    walker.Apply(call);
    const std::vector<Array>& outputs = expected.calls[result.size()].outputs;
    OutputBounds& bounds = result.emplace_back(OutputBounds{outputs, outputs});
    const bool bounded = walker.Walk([&](const CaseBounds::Element& element, Interval bound) {
      Store(bound, element, bounds);
      ++elements;
      weak += walker.IsWeak(bound);
      return bound;
    });
    if (!bounded) return {};
  }
  if (2 * weak > elements) return {};
  return result;
}

// Of a float LOGISTIC or TANH. None if a NaN is among the results.
std::vector<OutputBounds> ActivationBounds(const Case& test, const Expectation& expected,
                                           const Profile& profile) {
  const Leeway leeway(test, profile);
  std::vector<OutputBounds> result;
  for (int call = 0; call < std::ssize(expected.calls); ++call) {
    const std::vector<Array>& outputs = expected.calls[call].outputs;
    OutputBounds& bounds = result.emplace_back(OutputBounds{outputs, outputs});
    for (int index = 0; index < outputs[0].size(); ++index) {
      const std::optional<Interval> range = leeway.At(call, index).range;
      if (!range) return {};
      Store(*range, {.output = 0, .index = index}, bounds);
    }
  }
  return result;
}

}  // namespace

FolderExtras RightAnswers(const Case& test, const Expectation& expected, const Profile& profile) {
  FolderExtras extras = {.profile = profile.name, .expected = expected.calls};
  if (!expected.valid) return extras;
  const Verdict verdict = Judge(test, expected, {.calls = expected.calls}, profile);

  if (verdict.status != Status::kPass) {
    extras.explanation = fmt::format("Values prove little here: {}.", verdict.note);
  } else if (expected.situations.HasAnywhere(kOverflow)) {
    extras.explanation = "Values prove little here: a rescaled value overflows 32 bits.";
  } else if (expected.HasMinuteRow()) {
    extras.explanation = "Values prove little here: a row is too small to be quantized.";
  } else if (CriterionOf(*ModeOf(test.model)) == Criterion::kByBounds) {
    extras.bounds = PlainBounds(expected.loaded ? *expected.loaded : test, expected, profile);
  } else if (HasBounds(*ModeOf(test.model))) {
    extras.bounds = ActivationBounds(expected.loaded ? *expected.loaded : test, expected, profile);
  }
  if (const std::vector<std::string> more = Loosenings(profile); !more.empty()) {
    extras.details["loosened"] = Join(more, "; ");
  }
  return extras;
}

Export::Export(const std::string& dir) : folder_(dir) {}

void Export::Add(const Case& test, const FolderExtras& extras) {
  const std::string name = fmt::format("{:06}-{}", index_.size() + 1, Info(test.model.op).name);
  WriteCaseFolder(folder_.PathOf(name), test, extras);
  index_.push_back({test.name, name});
}

void Export::Add(const GraphCase& test, const GraphRunner& oracle) {
  const std::string name = fmt::format("{:06}-{}", index_.size() + 1, kGraphTrait);
  ExportGraph(folder_.PathOf(name), test, oracle);
  index_.push_back({test.name, name, /*is_graph=*/true});
}

void Export::Finish() {
  WriteFile(folder_.PathOf(kIndexFile), IndexText(index_));
  folder_.Commit();
}

}  // namespace lockstep
