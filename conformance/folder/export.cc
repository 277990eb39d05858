#include "conformance/folder/export.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "conformance/judge/step_bounds.h"
#include "models/base/files.h"
#include "models/base/words.h"
#include "models/ops/instance.h"
#include "models/ops/view.h"

namespace lockstep {
namespace {

void Store(Interval bound, int64_t index, OutputBounds& bounds) {
  const auto low = static_cast<float>(bound.low), high = static_cast<float>(bound.high);
  bounds.lower.As<float>()[index] = low > bound.low ? std::nextafter(low, -INFINITY) : low;
  bounds.upper.As<float>()[index] = high < bound.high ? std::nextafter(high, INFINITY) : high;
}

// The judge starts each step from the target's own last output. With no target to ask, h is carried
// as an interval too, which widens at every step. The result is empty once that says little.
std::vector<OutputBounds> PlainBounds(const Case& test, const Profile& profile) {
  Instance instance(test.model);
  const std::vector<int> states = test.model.StateTensors();
  Intervals carried[2];  // h and c
  std::vector<OutputBounds> result;
  int64_t elements = 0, weak = 0;
  for (const Call& call : test.calls) {
    instance.Apply(call);
    for (size_t state = 0; state < states.size(); ++state) {
      if (result.empty() || call.reset ||
          std::ranges::count(call.writes, states[state], &Write::tensor) > 0) {
        carried[state] = ExactIntervals(instance.value(states[state]).As<float>());
      }
    }
    const lockstep_op op = instance.View();
    const lockstep_sequence& sequence = op.sequence;
    StepBounds step_bounds(op, profile);
    OutputBounds& bounds = result.emplace_back(OutputBounds{instance.output(), instance.output()});
    for (int row = 0; row < sequence.batch; ++row) {
      const auto row_of = [&](Intervals& state) {
        const size_t width = state.size() / sequence.batch;
        return std::span(state).subspan(row * width, width);
      };
      const std::span<Interval> h = row_of(carried[0]);
      for (int step = 0; step < sequence.steps; ++step) {
        const int64_t index = RowIndex(sequence, row, step);
        const Intervals y = step_bounds.Step(Row<float>(sequence.x, index, sequence.inputs),
                                             {h.begin(), h.end()}, row_of(carried[1]));
        if (step_bounds.overflowed()) return {};
        for (int j = 0; j < sequence.outputs; ++j, ++elements) {
          Store(h[j] = y[j], index * sequence.outputs + j, bounds);
          weak += 2 * y[j].radius() > profile.weak_width * std::max(1.0, y[j].magnitude());
        }
      }
    }
  }
  if (2 * weak > elements) return {};
  return result;
}

}  // namespace

FolderExtras RightAnswers(const Case& test, const Expectation& expected, const Profile& profile) {
  FolderExtras extras = {.profile = profile.name, .expected = expected.calls};
  if (!expected.valid) return extras;
  const Verdict verdict = Judge(test, expected, {.calls = expected.calls}, profile);
  const Situations& seen = expected.situations;
  if (verdict.status != Status::kPass) {
    extras.explanation = fmt::format("Values prove little here: {}.", verdict.note);
  } else if (seen.Has(Site::kXRow, kTiny) || seen.Has(Site::kHRow, kTiny) ||
             seen.Has(Site::kMRow, kTiny)) {
    extras.explanation = "Values prove little here: a row is too small to be quantized.";
  } else if (test.model.op != Op::kAdd && test.model.Input(0)->type == LOCKSTEP_FLOAT32) {
    extras.bounds = PlainBounds(test, profile);
  }
  if (const std::vector<std::string> more = Loosenings(profile); !more.empty()) {
    extras.details["loosened"] = Join(more, "; ");
  }
  return extras;
}

Export::Export(const std::string& dir) : folder_(dir, [](const std::string&) { return false; }) {}

void Export::Add(const Case& test, const FolderExtras& extras) {
  const std::string name = fmt::format("{:06}-{}", index_.size() + 1, OpName(test.model.op));
  WriteCaseFolder(folder_.PathOf(name), test, extras);
  index_.push_back({test.name, name});
}

void Export::Finish() {
  WriteFile(folder_.PathOf(kIndexFile), IndexText(index_));
  folder_.Commit();
}

}  // namespace lockstep
