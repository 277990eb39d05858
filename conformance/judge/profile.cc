#include "conformance/judge/profile.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/array.h"
#include "conformance/judge/profile_file.h"

namespace lockstep {
namespace {

constexpr bool IsAdd(Mode mode) { return OpOf(mode) == Op::kAdd; }
constexpr bool IsFloatAdd(Mode mode) { return IsAdd(mode) && IsFloat(Info(mode).values); }
constexpr bool IsQuantizedAdd(Mode mode) { return IsAdd(mode) && IsQuantized(mode); }
constexpr bool IsRealAdd(Mode mode) { return IsFloatAdd(mode) || IsQuantizedAdd(mode); }
constexpr bool IsIntegerLstm(Mode mode) { return IsLstm(mode) && IsQuantized(mode); }
constexpr bool IsInt8Lstm(Mode mode) { return PartMode(mode) == LOCKSTEP_LSTM_INT8; }
constexpr bool HasFloats(Mode mode) { return IsFloat(Info(mode).values); }

// clang-format off
constexpr Switch kSwitches[] = {
    {"single_rounding", [](Profile& p) -> bool& { return p.arithmetic.single_rounding; },
     IsQuantized, "single rounding", Switch::kOther},
    {"micro_lstm", [](Profile& p) -> bool& { return p.arithmetic.micro_lstm; },
     IsInt8Lstm, "tflite-micro's LSTM", Switch::kOther},
    {"neon_lstm", [](Profile& p) -> bool& { return p.arithmetic.neon_lstm; },
     IsInt8Lstm, "the roundings of LiteRT's NEON LSTM", Switch::kOther},
    {"int16_shift_path", [](Profile& p) -> bool& { return p.arithmetic.int16_shift_path; },
     [](Mode mode) { return mode == LOCKSTEP_ADD_INT16_SHIFT; }, "no shift path in int16 ADD", Switch::kOther},
    {"xnnpack_add", [](Profile& p) -> bool& { return p.arithmetic.xnnpack_add; },
     IsRealAdd, "XNNPACK's ADD", Switch::kOther},
    {"keep_infinity", [](Profile& p) -> bool& { return p.arithmetic.keep_infinity; },
     IsFloatAdd, "infinity kept", Switch::kOther},
    {"add_tanh", [](Profile& p) -> bool& { return p.arithmetic.add_tanh; },
     IsRealAdd, "TANH applied in ADD", Switch::kOther},
    {"flush_subnormals", [](Profile& p) -> bool& { return p.flush_subnormals; },
     HasFloats, "subnormals flushed", Switch::kEither},
    {"vector_add", [](Profile& p) -> bool& { return p.vector_add; },
     IsQuantizedAdd, "quantized ADD may round as LiteRT's vector loops do", Switch::kEither},
    {"even_bounds", [](Profile& p) -> bool& { return p.even_bounds; },
     IsQuantizedAdd, "an activation's bound may round to an even code", Switch::kEither},
    {"add_in_float", [](Profile& p) -> bool& { return p.add_in_float; },
     IsQuantizedAdd, "quantized ADD may be computed in floating point", Switch::kEither},
    {"mlas_add", [](Profile& p) -> bool& { return p.mlas_add; },
     IsQuantizedAdd, "quantized ADD may add its zero point before it rounds, as ONNX Runtime does", Switch::kEither},
    {"one_step_add", [](Profile& p) -> bool& { return p.one_step_add; },
     IsQuantizedAdd, "quantized ADD may be one step from the exact result", Switch::kCoarse},
    {"one_step_lstm", [](Profile& p) -> bool& { return p.one_step_lstm; },
     IsIntegerLstm, "an integer LSTM may be one step from the exact result", Switch::kCoarse},
};
// clang-format on

}  // namespace

bool Switch::IsChanged(Profile profile) const {
  Profile usual;
  return of(profile) != of(usual);
}

std::span<const Switch> Switches() { return kSwitches; }

Profile AsItMattersIn(Mode mode, Profile profile) {
  const Profile usual;
  profile.name.clear();
  if (IsAdd(mode)) profile.as_in_edition_3 = false;
  for (const Switch& key : kSwitches) {
    if (!key.matters(mode) && key.IsChanged(profile)) key.Flip(profile);
  }
  if (!IsQuantizedAdd(mode)) profile.add_tolerance = usual.add_tolerance;
  if (Info(mode).values != LOCKSTEP_FLOAT32) {
    profile.arithmetic.value_format = usual.arithmetic.value_format;
    profile.float_bits = usual.float_bits;
  }
  if (IsAdd(mode) || !HasFloats(mode)) {
    profile.sum_format = usual.sum_format;
    profile.weak_width = usual.weak_width;
    if (!profile.arithmetic.add_tanh) profile.activation_error = usual.activation_error;
  } else if (!profile.has_narrow_floats()) {
    profile.flush_subnormals = usual.flush_subnormals;
  }
  return profile;
}

std::vector<std::string> ChangedKeys(const Profile& from, const Profile& to) {
  const std::vector<std::string> before = KeyLines(from);
  std::vector<std::string> changed = KeyLines(to);
  std::erase_if(changed,
                [&](const std::string& line) { return std::ranges::count(before, line) > 0; });
  return changed;
}

std::string FormatsText(const Profile& profile) {
  return fmt::format("{} values and {} sums", FormatName(profile.arithmetic.value_format),
                     FormatName(profile.sum_format));
}

// Certificates hold these words, so those of a key never change.
std::vector<std::string> Loosenings(const Profile& profile, const Profile& strict) {
  std::vector<std::string> phrases;
  if (profile.add_tolerance > strict.add_tolerance)
    phrases.emplace_back("quantized ADD may be off by one step");
  for (const Switch& key : kSwitches) {
    if (key.effect == Switch::kOther || !key.IsChanged(profile) || key.IsChanged(strict)) continue;
    phrases.emplace_back(key.key != "flush_subnormals" ? key.meaning
                         : profile.has_narrow_floats() ? "subnormals may be flushed"
                                                       : "float ADD may flush subnormals");
  }
  // The formats go from the finest to the coarsest.
  if (profile.arithmetic.value_format > strict.arithmetic.value_format ||
      profile.sum_format > strict.sum_format)
    phrases.push_back("floats have " + FormatsText(profile));
  if (profile.float_bits < strict.float_bits) {
    phrases.push_back(fmt::format("floats need only {} bits", profile.float_bits));
  }
  if (profile.activation_error > strict.activation_error) {
    phrases.push_back(fmt::format("sigmoid and tanh may be off by {}", profile.activation_error));
  }
  if (profile.weak_width > strict.weak_width) {
    phrases.push_back(fmt::format("bounds as wide as {} count as proof", profile.weak_width));
  }
  return phrases;
}

}  // namespace lockstep
