#include "conformance/judge/profile.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/array.h"
#include "conformance/judge/profile_file.h"

namespace lockstep {
namespace {

constexpr bool IsFloatBinary(Mode mode) { return IsBinary(mode) && IsFloat(Info(mode).values); }
constexpr bool IsQuantizedAdd(Mode mode) { return IsSum(mode) && IsQuantized(mode); }
constexpr bool IsRealAdd(Mode mode) { return IsFloatBinary(mode) || IsQuantizedAdd(mode); }
constexpr bool IsInt16(Mode mode) { return Info(mode).values == LOCKSTEP_INT16; }
constexpr bool Has8BitWeights(Mode mode) { return !IsFloat(Info(mode).weights); }
constexpr bool Rescales(Mode mode) {
  return IsQuantized(mode) && !IsDense(mode) && (!IsUnary(mode) || OpOf(mode) == Op::kQuantize);
}
constexpr bool IsIntegerLstm(Mode mode) { return IsLstm(mode) && IsQuantized(mode); }
constexpr bool IsInt8Lstm(Mode mode) { return PartMode(mode) == LOCKSTEP_LSTM_INT8; }
constexpr bool HasFloats(Mode mode) { return IsFloat(Info(mode).values) || IsConversion(mode); }

// clang-format off
constexpr Switch kSwitches[] = {
    {"single_rounding", [](Profile& p) -> bool& { return p.arithmetic.single_rounding; },
     Rescales, "single rounding", Switch::kOther},
    {"micro_lstm", [](Profile& p) -> bool& { return p.arithmetic.micro_lstm; },
     IsInt8Lstm, "tflite-micro's LSTM", Switch::kOther},
    {"neon_lstm", [](Profile& p) -> bool& { return p.arithmetic.neon_lstm; },
     IsInt8Lstm, "the roundings of LiteRT's NEON LSTM", Switch::kOther},
    {"int16_shift_path", [](Profile& p) -> bool& { return p.arithmetic.int16_shift_path; },
     IsShiftPath, "no shift path in int16 ADD", Switch::kOther},
    {"xnnpack_add", [](Profile& p) -> bool& { return p.arithmetic.xnnpack_add; },
     IsRealAdd, "XNNPACK's ADD", Switch::kOther},
    {"keep_infinity", [](Profile& p) -> bool& { return p.arithmetic.keep_infinity; },
     IsFloatBinary, "infinity kept", Switch::kOther},
    {"add_tanh", [](Profile& p) -> bool& { return p.arithmetic.add_tanh; },
     [](Mode mode) { return IsBinary(mode) && Info(mode).numerics != Numerics::kPlainInteger; }, "TANH applied in ADD", Switch::kOther},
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

using reference::Method;

constexpr MethodChoice kChoices[] = {
    {Op::kFc, "litert", Method::kDefined},
    {Op::kFc, "twice", Method::kTwice, "FULLY_CONNECTED rounds twice, as in tflite-micro and CMSIS-NN"},
    {Op::kFc, "ties-up", Method::kTiesUp, "FULLY_CONNECTED rounds twice with ties up, as in LiteRT on x86-64"},
    {Op::kFc, "once", Method::kOnce, "FULLY_CONNECTED rounds once, with a 31-bit multiplier"},
    {Op::kFc, "ruy", Method::kRuy, "FULLY_CONNECTED rounds once or with ties up by its size, as in LiteRT on AArch64"},
    {Op::kFc, "float", Method::kFloat, "FULLY_CONNECTED rescales in float32"},
    {Op::kFc, "xnnpack", Method::kXnnpack,
     "FULLY_CONNECTED rescales in float32, and a hybrid one quantizes asymmetrically whatever the file says, as in XNNPACK",
     Switch::kOther, Has8BitWeights},
    {Op::kFc, "xnnpack-neon", Method::kXnnpackOnArm,
     "FULLY_CONNECTED is XNNPACK's, and so a hybrid one quantizes asymmetrically whatever the file says; 16x8 is as in LiteRT on AArch64",
     Switch::kOther, Has8BitWeights},
    {Op::kFc, "dequantized", Method::kDequantized, "an integer FULLY_CONNECTED may sum its real values in float32", Switch::kEither},
    {Op::kFc, "narrow-sums", Method::kNarrowSums, "a float FULLY_CONNECTED sums in the format of its values", Switch::kEither, HasFloats},
    {Op::kFc, "one-step", Method::kOneStep, "an integer FULLY_CONNECTED may be one step from the exact result", Switch::kCoarse},

    {Op::kMul, "litert", Method::kDefined},
    {Op::kMul, "float-ratio", Method::kFloatRatio, "MUL's ratio is worked out in float32"},
    {Op::kMul, "float", Method::kFloat, "quantized MUL rescales in float32"},
    {Op::kMul, "xnnpack", Method::kXnnpack, "XNNPACK's MUL"},
    {Op::kMul, "one-step", Method::kOneStep, "quantized MUL may be one step from the exact result", Switch::kCoarse},

    {Op::kLogistic, "litert", Method::kDefined},
    {Op::kLogistic, "polynomial", Method::kPolynomial, "int16 LOGISTIC is a polynomial where its input is Q3.12", Switch::kOther, IsInt16},
    {Op::kLogistic, "exact", Method::kExact, "int16 LOGISTIC rounds the true function", Switch::kOther, IsInt16},
    {Op::kLogistic, "one-step", Method::kOneStep, "quantized LOGISTIC may be one step from the exact result", Switch::kCoarse},

    {Op::kTanh, "litert", Method::kDefined},
    {Op::kTanh, "polynomial", Method::kPolynomial, "int16 TANH is a polynomial where its input is Q3.12 or Q4.11", Switch::kOther, IsInt16},
    {Op::kTanh, "exact", Method::kExact, "int16 TANH rounds the true function", Switch::kOther, IsInt16},
    {Op::kTanh, "one-step", Method::kOneStep, "quantized TANH may be one step from the exact result", Switch::kCoarse},

    {Op::kQuantize, "litert", Method::kDefined},
    {Op::kQuantize, "float", Method::kFloat, "QUANTIZE divides in float32, and takes ties to even"},
    {Op::kQuantize, "vector", Method::kVector, "QUANTIZE may round as LiteRT's vector loops do", Switch::kEither},
    {Op::kQuantize, "xnnpack", Method::kXnnpack, "QUANTIZE may round as XNNPACK does", Switch::kEither},
    {Op::kQuantize, "one-step", Method::kOneStep, "QUANTIZE may be one step from the exact result", Switch::kCoarse},

    {Op::kDequantize, "litert", Method::kDefined},
    {Op::kDequantize, "vector", Method::kVector, "DEQUANTIZE may scale the code and the zero point apart", Switch::kEither},
};
// clang-format on

}  // namespace

bool Switch::IsChanged(Profile profile) const {
  Profile usual;
  return of(profile) != of(usual);
}

std::span<const Switch> Switches() { return kSwitches; }

std::span<const MethodChoice> Choices() { return kChoices; }

Profile WithChoicesOnlyFor(const std::set<Op>& ops, Profile profile) {
  for (const OperatorRow& op : kOperators) {
    if (!ops.contains(op.op)) MethodChoice{.op = op.op}.MakeIn(profile);
  }
  return profile;
}

Profile AsItMattersIn(Mode mode, Profile profile) {
  const Profile usual;
  profile.name.clear();
  if (!IsRecurrent(mode)) profile.as_in_edition_3 = false;
  for (const MethodChoice& choice : kChoices) {
    if (choice.IsMadeIn(profile) && (choice.op != OpOf(mode) || !choice.matters(mode)))
      MethodChoice{.op = choice.op}.MakeIn(profile);
  }
  for (const Switch& key : kSwitches) {
    if (!key.matters(mode) && key.IsChanged(profile)) key.Flip(profile);
  }
  if (!IsQuantizedAdd(mode)) profile.add_tolerance = usual.add_tolerance;
  if (Info(mode).values != LOCKSTEP_FLOAT32 && !IsConversion(mode)) {
    profile.arithmetic.value_format = usual.arithmetic.value_format;
    profile.float_bits = usual.float_bits;
  }
  if (IsElementwise(mode) || !HasFloats(mode)) {
    profile.sum_format = usual.sum_format;
    profile.weak_width = usual.weak_width;
    if (!profile.arithmetic.add_tanh && !IsActivation(mode))
      profile.activation_error = usual.activation_error;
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
  for (const MethodChoice& choice : kChoices) {
    if (choice.effect != Switch::kOther && choice.IsMadeIn(profile) && !choice.IsMadeIn(strict))
      phrases.emplace_back(choice.meaning);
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
