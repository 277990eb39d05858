// How each kind of value in a recipe is read and written. Reading throws an InputError.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/words.h"
#include "models/recipe/recipe.h"

namespace lockstep::spelling {

using Names = std::span<const std::string_view>;

inline constexpr std::string_view kSideNames[] = {"none", "a", "b"};
inline constexpr std::string_view kDirectionNames[] = {"both", "fw", "bw"};

constexpr Names NamesOf(Directions) { return kDirectionNames; }
constexpr Names NamesOf(LayerDirection) { return kLayerDirectionNames; }
constexpr Names NamesOf(LayerForm) { return kFormNames; }
constexpr Names NamesOf(StateForm) { return kStateFormNames; }
constexpr Names NamesOf(Motif) { return kMotifNames; }
constexpr Names NamesOf(FileStyle) { return kFileStyleNames; }
constexpr Names NamesOf(Activation) { return kActivationNames; }
constexpr Names NamesOf(From) { return kFromNames; }
constexpr Names NamesOf(Side) { return kSideNames; }
constexpr Names NamesOf(Placement) { return kPlacementNames; }
constexpr Names NamesOf(Host) { return kHostNames; }
constexpr Names NamesOf(WeightPattern) { return kWeightPatternNames; }
constexpr Names NamesOf(ValuePattern) { return kValuePatternNames; }
constexpr Names NamesOf(ScalePattern) { return kScalePatternNames; }
constexpr Names NamesOf(ZeroPattern) { return kZeroPatternNames; }
constexpr Names NamesOf(CallKind) { return kCallKindNames; }

template <typename Enum>
  requires std::is_enum_v<Enum>
void Read(std::string_view text, Enum& value) {
  value = static_cast<Enum>(Choose(text, NamesOf(value)));
}
void Read(std::string_view text, bool& value);
void Read(std::string_view text, int& value);
void Read(std::string_view text, uint64_t& value);
void Read(std::string_view text, float& value);
void Read(std::string_view text, std::string& value);
void Read(std::string_view text, Dimension& value);
void Read(std::string_view text, Dimensions& value);
void Read(std::string_view text, std::vector<CallKind>& value);

template <typename Enum>
  requires std::is_enum_v<Enum>
std::string Text(Enum value) {
  return std::string(NamesOf(value)[static_cast<size_t>(value)]);
}
inline std::string Text(bool) { return ""; }
inline std::string Text(int value) { return std::to_string(value); }
inline std::string Text(uint64_t value) { return std::to_string(value); }
inline std::string Text(const std::string& value) { return value; }
std::string Text(float value);
std::string Text(Dimension value);
std::string Text(const Dimensions& value);
std::string Text(const std::vector<CallKind>& value);

}  // namespace lockstep::spelling
