#include "conformance/cases/suites/factors.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/recipe/recipe_sizes.h"

namespace lockstep {
namespace {

// The cells of layers that people ship.
constexpr int kProductionCells[] = {64, 80, 96, 128, 160, 192, 256, 320, 384, 512, 640};

std::string SizeClass(int64_t size, std::initializer_list<int> starts) {
  int start = 0;
  for (const int candidate : starts) start = size >= candidate ? candidate : start;
  return start == 0 ? "" : fmt::format("from {}", start);
}

std::string Flag(bool on) { return on ? "on" : "off"; }

Levels AddLevels(const Recipe& r) {
  const Shape a = SizesOf(r.binary.a), b = r.binary.same ? a : SizesOf(r.binary.b);
  const bool a_is_whole =
      std::pair(ElementCount(a), a.size()) >= std::pair(ElementCount(b), b.size());
  const Shape &whole = a_is_whole ? a : b, &other = a_is_whole ? b : a;
  if (whole.size() < 2 || ElementCount(other) == 0) return {};
  std::string form = ElementCount(other) == 1 ? "scalar" : other.back() == 1 ? "column" : "row";
  form = ElementCount(a) == ElementCount(b) ? (r.binary.same ? "same" : "equal")
                                            : form + (a_is_whole ? " b" : " a");
  return {{"length", SizeClass(whole.back(), {2, 8, 65, 1025})},
          {"rows", SizeClass(whole[whole.size() - 2], {2, 9})},
          {"rank", SizeClass(std::ssize(whole), {2, 3, 5})},
          {"form", form},
          {"const", std::to_string(static_cast<int>(r.binary.constant))},
          {"in_place", std::to_string(static_cast<int>(r.binary.in_place))}};
}

Levels SequenceLevels(const Recipe& r) {
  using enum WeightPattern;
  const bool is_main = !IsSparedInGate(r.mode);
  const bool is_composed = PartMode(r.mode) != r.mode;
  const bool counts = r.weights != kFloat16 && (is_main || r.weights != kInitial);
  return {
      {"b", SizeClass(r.layer.batch.size, {1, 2, 5})},
      {"t", SizeClass(r.layer.steps.size, {1, 2, 5})},
      {"i", SizeClass(r.layer.inputs, {1, 8, is_composed ? 33 : 129})},
      {"c", SizeClass(r.layer.cells, {1, 8, is_composed ? 17 : 65})},
      {"time_major", Flag(r.layer.time_major)},
      {"fed_weights", Flag(r.layer.fed_weights)},
      {"cifg", Flag(r.layer.cifg)},
      {"peephole", Flag(r.layer.peephole)},
      {"projection", Flag(r.layer.outputs > 0)},
      {"proj_bias", Flag(r.layer.proj_bias)},
      {"layer_norm", Flag(r.layer.layer_norm)},
      {"diagonal", Flag(r.layer.diagonal)},
      {"inputs20", Flag(r.layer.inputs20)},
      {"cell_clip", Flag(r.layer.cell_clip > 0)},
      {"proj_clip", Flag(r.layer.proj_clip > 0)},
      {"merge_outputs", Flag(r.layer.merge_outputs)},
      {"aux", Flag(r.layer.aux)},
      {"weights", !counts ? "" : std::string(kWeightPatternNames[static_cast<int>(r.weights)])}};
}

Levels DenseLevels(const Recipe& r) {
  return {{"b", SizeClass(ElementCount(SizesOf(r.dense.rows)), {1, 2, 5})},
          {"i", SizeClass(r.layer.inputs, {2, 8, 33})},
          {"c", SizeClass(r.layer.cells, {2, 8, 33})},
          {"fed_weights", Flag(r.layer.fed_weights)},
          {"keep_num_dims", Flag(r.dense.keep_num_dims)},
          {"per_channel", Flag(r.dense.per_channel)},
          {"no_bias", Flag(r.dense.no_bias)},
          {"sum32", Flag(r.dense.sum32)},
          {"untyped", Flag(r.dense.untyped)},
          {"act", std::to_string(r.activation)}};
}

}  // namespace

Levels LevelsOf(const Recipe& r) {
  using enum ValuePattern;
  const bool add = IsBinary(r.mode);
  Levels levels = add ? AddLevels(r) : IsDense(r.mode) ? DenseLevels(r) : SequenceLevels(r);
  if (levels.empty() || !r.invalid.empty() || IsUnary(r.mode)) return {};
  if (IsLowered(r.mode)) {
    std::erase_if(levels, [](const auto& level) { return level.second.empty(); });
    return levels;
  }
  if (r.activation != LOCKSTEP_SIGN_BIT || !IsLstm(r.mode))
    levels["act"] = std::to_string(r.activation);
  if (add) levels["calls"] = Flag(r.calls.size() > 1);
  for (const CallKind call :
       {CallKind::kResize, CallKind::kWeights, CallKind::kWarm, CallKind::kReset}) {
    if (std::ranges::count(r.calls, call) > 0)
      levels[fmt::format("calls={}", kCallKindNames[static_cast<int>(call)])] = "on";
  }
  if (!add && !IsSparedInGate(r.mode) && std::ranges::count(kProductionCells, r.layer.cells) > 0)
    levels["c=production"] = "on";
  // These need their own shapes, are not judged, or are only for some profiles.
  if (r.values != kSweep && r.values != kCount && r.values != kRamp && r.values != kEdges &&
      r.values != kShut && (add || r.values != kNonFinite) && r.values != kMinus128)
    levels["values"] = kValuePatternNames[static_cast<int>(r.values)];
  std::erase_if(levels, [](const auto& level) { return level.second.empty(); });
  return levels;
}

}  // namespace lockstep
