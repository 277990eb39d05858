// What the kinds write their tables of words with, and the rows that each of them has.
#pragma once

#include <algorithm>
#include <bit>

#include "models/recipe/defects.h"
#include "models/recipe/draws.h"
#include "models/recipe/recipe_sizes.h"
#include "models/recipe/rules.h"
#include "models/recipe/spelling.h"
#include "models/recipe/word_table.h"

namespace lockstep::words {

using enum WordKind;
using R = const Recipe&;
using C = const Case&;

int Level(auto choice) { return static_cast<int>(choice); }
inline int Level(float clip) { return clip > 0; }
inline int Level(int size) { return size < 0 ? -size : std::bit_width<unsigned>(size) / 2; }
inline int Level(Dimension dimension) { return dimension.size > 1; }
inline int Level(const Dimensions& shape) { return (shape.size() > 1) + (shape.size() > 4); }
inline int Level(const std::string& /*defect*/) { return 0; }
// Only the rarest kind of call counts, or long lists of calls would always seem new.
inline int Level(const std::vector<CallKind>& calls) { return Level(std::ranges::max(calls)); }

// `draw` returns the member's value, or sets the recipe itself. `Shown` returns it from a case.
template <auto member, auto draw = nullptr, typename Shown = std::nullptr_t>
constexpr RecipeWord Word(std::string_view name, WordKind kind, WordCondition condition, Shown = {},
                          std::string_view example = "") {
  RecipeWord word = {
      .name = name,
      .kind = kind,
      .condition = condition,
      .example = example,
      .read = [](std::string_view text, Recipe& r) { spelling::Read(text, At(r, member)); },
      .value_text = [](R r) { return spelling::Text(At(r, member)); },
      .equal = [](R left, R right) { return At(left, member) == At(right, member); },
      .copy = [](R from, Recipe& to) { At(to, member) = At(from, member); },
      .level = [](R r) { return Level(At(r, member)); }};
  if constexpr (std::is_invocable_v<decltype(draw), const Chooser&>) {
    word.draw = [](Recipe& r, const Chooser& choose) { At(r, member) = draw(choose); };
  } else {
    word.draw = draw;
  }
  if constexpr (!std::is_null_pointer_v<Shown>)
    word.take = [](C test, Recipe& r) { At(r, member) = Shown()(test); };
  return word;
}

constexpr RecipeWord Implied(RecipeWord word) {
  word.spelled = false;
  return word;
}

template <int count>
bool OneIn(const Chooser& choose) {
  return choose.OneIn(count);
}

inline bool ActivationFits(R r) {
  if (r.mode == LOCKSTEP_LSTM_16X8) return r.activation == LOCKSTEP_TANH;
  return !IsDense(r.mode) || IsHybrid(r.mode) || r.activation < LOCKSTEP_TANH;
}

inline bool CallsFit(R r) {
  return std::ranges::all_of(r.calls, [&](CallKind call) { return Fits(call, r); });
}

inline bool Has(C test, int position) { return test.model.Input(position) != nullptr; }
inline bool IsConstant(C test, int position) {
  return Has(test, position) && test.model.Input(position)->data;
}

inline Dimensions DimensionsOf(C test, int position) {
  if (!Has(test, position)) return {};
  const Tensor& tensor = *test.model.Input(position);
  Dimensions dimensions = Known(tensor.shape);
  for (size_t axis = 0; axis < std::min(tensor.signature.size(), dimensions.size()); ++axis) {
    dimensions[axis].unknown = tensor.signature[axis] == kUnknown;
  }
  return dimensions;
}

inline bool HasFedWeights(C test) {
  return std::ranges::any_of(PositionsOf(test.model.op, InputRole::kWeight), [&](int position) {
    return Has(test, position) && !IsConstant(test, position);
  });
}

// The member and how it is drawn; its name, its kind and where it fits; how a case shows it.
// clang-format off
inline constexpr RecipeWord
    kActivation = Word<&Recipe::activation, draws::AnyActivation>("act", kSetting,
        {nullptr, "a mode that has this activation", ActivationFits},
        [](C t) { return t.model.options.activation; }),
    kValuePattern = Word<&Recipe::values, draws::Values>("values", kValues,
        {nullptr, "another mode", [](R r) { return Fits(r.values, r.mode); }}),
    kWeights = Word<&Recipe::weights, draws::Weights>("weights", kValues,
        {nullptr, "an operator with weights, and for float16 a float one", [](R r) { return Fits(r.weights, r.mode); }}),
    kFedWeights = Word<&LayerWords::fed_weights, OneIn<6>>("fed_weights", kUse, {nullptr, "an operator with weights"},
        [](C t) { return HasFedWeights(t); }),
    kScales = Word<&Recipe::scales, draws::Scales>("scales", kValues,
        {nullptr, "another mode", [](R r) { return Fits(r.scales, r.mode); }}),
    kZeros = Word<&Recipe::zeros, draws::Zeros>("zeros", kValues,
        {nullptr, "an 8-bit quantized mode",
         [](R r) { return IsQuantized(r.mode) && TypeSize(Info(r.mode).values) == 1; }}),
    kCalls = Word<&Recipe::calls, draws::Calls>("calls", kValues,
        {nullptr, "a state for reset, warm and quiet, an LSTM for cell, fed_weights for weights, and a ? (in t, for a sequence) "
                  "for resize", CallsFit}),
    kMemory = Word<&Recipe::memory, draws::Memory>("memory", kSetting, {}, [](C t) { return t.placement; }),
    kHost = Word<&Recipe::host, draws::AnyHost>("host", kSetting, {}, [](C t) { return t.host; }),
    kFileStyle = Word<&Recipe::file_style>("file", kOddity, {}, [](C t) { return t.model.file_style; }, "outside"),
    kInvalid = Word<&Recipe::invalid>("invalid", kOther,
        {nullptr, "a defect of this mode, listed in docs/cases.md", DefectFits}),
    kSeed = Word<&Recipe::seed>("seed", kOther, {});
// clang-format on

}  // namespace lockstep::words
