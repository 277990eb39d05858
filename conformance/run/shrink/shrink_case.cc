#include "conformance/run/shrink/shrink_case.h"

#include <algorithm>
#include <array>
#include <deque>

#include "base/error.h"
#include "models/ops/axes.h"
#include "models/ops/check_calls.h"
#include "models/ops/validate.h"
#include "models/recipe/kind.h"

namespace lockstep {
namespace {

// The next call takes over the writes that it does not repeat.
Case WithoutCall(Case test, size_t index) {
  for (const Write& write : test.calls[index].writes) {
    if (index + 1 == test.calls.size()) break;
    std::vector<Write>& next = test.calls[index + 1].writes;
    if (std::ranges::count(next, write.tensor, &Write::tensor) == 0) next.push_back(write);
  }
  test.calls.erase(test.calls.begin() + index);
  return test;
}

// Some elements of a constant or, with a call, of one of its writes.
struct Range {
  int call, index;
  int64_t first, end;
};

Case WithZeros(Case test, const Range& range) {
  const auto fill = [&](Array& array, int64_t zero) {
    for (int64_t at = range.first; at < range.end; ++at) array.Set(at, static_cast<double>(zero));
  };
  if (range.call == kAbsent) {
    Tensor& tensor = test.model.tensors[range.index];
    Array array = {tensor.type, tensor.shape, std::move(*tensor.data)};
    fill(array, tensor.zero_point());
    tensor.data = std::move(array.bytes);
  } else {
    Write& write = test.calls[range.call].writes[range.index];
    fill(write.value, test.model.tensors[write.tensor].zero_point());
  }
  return test;
}

class CaseShrinker {
 public:
  CaseShrinker(Search& search, Case test) : search_(search), best_(std::move(test)) {
    // Zeros may make the right output constant, and a mended kernel should still pass.
    best_.constant_on_purpose = true;
  }

  Case Run() && {
    DropOptions();
    for (size_t call = best_.calls.size(); call-- > 0;) Accept(WithoutCall(best_, call));
    CutAxes();
    ZeroValues();
    CutAxes();
    return std::move(best_);
  }

 private:
  bool Accept(Case candidate) {
    if (candidate == best_ || !Validate(candidate.model).empty()) return false;
    try {
      CheckCalls(candidate);
    } catch (const InputError&) {
      return false;
    }
    if (!search_.Try(candidate)) return false;
    best_ = std::move(candidate);
    return true;
  }

  void DropOptions() {
    constexpr void (*kEdits[])(Case&) = {
        [](Case& test) { test.placement = Placement::kEnd; },
        [](Case& test) { test.host = std::min(test.host, Host::kStrict); },
        [](Case& test) { test.host = Host::kPlain; },
        [](Case& test) { test.in_place = kAbsent; },
        [](Case& test) { test.model.options.cell_clip = 0; },
        [](Case& test) { test.model.options.proj_clip = 0; },
        [](Case& test) { test.model.options.activation = Recipe(*ModeOf(test.model)).activation; }};
    for (const auto edit : kEdits) {
      Case candidate = best_;
      edit(candidate);
      Accept(std::move(candidate));
    }
  }

  void CutAxes() {
    for (const char name : kAxisNames) {
      int size = AxisSize(best_, name);
      for (int step = size / 2; step > 0 && !search_.exhausted();) {
        if (Accept(CutAxis(best_, name, 0, size - step)) ||
            Accept(CutAxis(best_, name, step, size))) {
          size -= step;
          step = std::min(step, size / 2);
        } else {
          step /= 2;
        }
      }
    }
  }

  // Whole tensors first, then halves of those that matter, and so on.
  void ZeroValues() {
    std::deque<Range> ranges;
    for (int index = 0; index < std::ssize(best_.model.tensors); ++index) {
      const Tensor& tensor = best_.model.tensors[index];
      if (tensor.data) ranges.push_back({kAbsent, index, 0, ElementCount(tensor.shape)});
    }
    for (int call = 0; call < std::ssize(best_.calls); ++call) {
      for (int index = 0; const Write& write : best_.calls[call].writes) {
        ranges.push_back({call, index++, 0, write.value.size()});
      }
    }
    for (; !ranges.empty() && !search_.exhausted(); ranges.pop_front()) {
      const auto [call, index, first, end] = ranges.front();
      Case candidate = WithZeros(best_, ranges.front());
      if (candidate == best_ || Accept(std::move(candidate)) || end - first < 2) continue;
      ranges.push_back({call, index, first, (first + end) / 2});
      ranges.push_back({call, index, (first + end) / 2, end});
    }
  }

  Search& search_;
  Case best_;
};

}  // namespace

std::optional<Recipe> RecipeLike(const Case& test) {
  constexpr std::pair<const char*, CallKind> kCalls[] = {{"carry", CallKind::kRun},
                                                         {"reset", CallKind::kReset},
                                                         {"warm", CallKind::kWarm},
                                                         {"new_weights", CallKind::kWeights},
                                                         {"resize", CallKind::kResize}};
  const Traits traits = TraitsOf(test);
  Recipe recipe = OptionsOf(test);
  for (const auto& [word, call] : kCalls) {
    if (traits.Has(word)) recipe.calls.push_back(call);
  }
  recipe.layer.diagonal &= !recipe.layer.half_diagonal;
  // Those of the largest call.
  for (const auto& [key, size] : {std::pair{"b", &recipe.layer.batch.size},
                                  {"t", &recipe.layer.steps.size},
                                  {"i", &recipe.layer.inputs}}) {
    if (IsRecurrent(recipe.mode)) *size = static_cast<int>(traits.Number(key).value_or(*size));
  }
  recipe = WithoutMisfits(std::move(recipe));
  if (!RecipeProblem(recipe).empty()) return std::nullopt;
  return recipe;
}

Case ShrinkCase(Replayer& replayer, Case test, const Failure& failure, Search::Options options) {
  Search search(replayer, failure, ModeOf(test.model), std::move(options));
  return CaseShrinker(search, std::move(test)).Run();
}

}  // namespace lockstep
