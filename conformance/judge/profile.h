// A profile names an arithmetic, and how far a result may stray from it. See docs/judging.md.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/ops/mode.h"
#include "reference/reference.h"

namespace lockstep {

struct Profile {
  std::string name = "litert";
  reference::Arithmetic arithmetic;

  bool vector_add = false;        // quantized ADD may round as LiteRT's vector loops do
  bool even_bounds = false;       // quantized ADD may round an activation's bound as XNNPACK does
  bool add_in_float = false;      // quantized ADD may dequantize, add and quantize
  bool mlas_add = false;          // or have its zero points in the float sum, as in ONNX Runtime
  bool one_step_add = false;      // quantized ADD may be one step from the exact result
  bool one_step_lstm = false;     // and so may each step of an integer LSTM
  int add_tolerance = 0;          // output steps that a quantized ADD may be from the reference's
  bool flush_subnormals = false;  // of float ADD and of float16 values, which may count as zero
  FloatFormat sum_format = FloatFormat::kFloat32;
  int float_bits = 24;             // of the significand: one rounding errs by 2^-float_bits
  double activation_error = 1e-6;  // of sigmoid and tanh, absolute
  double weak_width = 1e-3;        // an interval wider than this says little
  bool full_weight_range = false;  // 8-bit weights may be -128, which the specification rules out
  // No key, but the rules that certificates up to edition 3 are verified by: one row's trouble
  // excuses its whole case, and a deviation may grow without limit.
  bool as_in_edition_3 = false;

  bool has_narrow_floats() const { return arithmetic.value_format != FloatFormat::kFloat32; }
  bool operator==(const Profile&) const = default;
};

// A key that is true or false.
struct Switch {
  std::string_view key;
  bool& (*of)(Profile&);
  bool (*matters)(Mode);
  std::string_view meaning;  // of the value that is not the default
  enum Effect : uint8_t {
    kOther,   // another result is the right one
    kEither,  // a second result is right too
    kCoarse,  // a range of results is
  } effect;

  bool IsChanged(Profile profile) const;
  void Flip(Profile& profile) const { of(profile) = !of(profile); }
};
std::span<const Switch> Switches();

// One value of an operator's key, as in fc = "twice".
struct MethodChoice {
  Op op;
  std::string_view name;
  reference::Method method;
  std::string_view meaning;  // empty for the default
  Switch::Effect effect = Switch::kOther;
  bool (*matters)(Mode) = IsQuantized;

  bool IsMadeIn(const Profile& profile) const {
    return profile.arithmetic.methods[static_cast<int>(op)] == method;
  }
  void MakeIn(Profile& profile) const { profile.arithmetic.methods[static_cast<int>(op)] = method; }
};

// By operator: its default, and then from the tightest on.
std::span<const MethodChoice> Choices();

// With the default choice for every other operator than these.
Profile WithChoicesOnlyFor(const std::set<Op>& ops, Profile profile);

// With no name, and the default for each key that changes no verdict in that mode.
Profile AsItMattersIn(Mode mode, Profile profile);

// Each key whose value differs, as "key = value" in `to`.
std::vector<std::string> ChangedKeys(const Profile& from, const Profile& to);

// The ways in which the profile accepts more than `strict` does, as phrases.
std::vector<std::string> Loosenings(const Profile& profile, const Profile& strict = {});
// "float16 values and float32 sums"
std::string FormatsText(const Profile& profile);

}  // namespace lockstep
