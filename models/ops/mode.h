// The table of operators, and the modes that follow from it: a mode is an operator with an
// arithmetic. Rows are only ever appended.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "models/lockstep_port.h"

namespace lockstep {

using Mode = lockstep_mode;
using Activation = lockstep_activation;

// Operators of one kind share their shapes, their recipes' words and their judge.
enum class OperatorKind : uint8_t { kBinary, kUnary, kDense, kRecurrent };

// clang-format off
enum class Op : uint8_t {
  kAdd, kRnn, kLstm, kBirnn, kBilstm, kRnnStep, kLstmStep,
  kFc, kMul, kSub, kLogistic, kTanh, kQuantize, kDequantize,
};
// clang-format on

enum class Numerics : uint8_t {
  kFloat,
  kPlainInteger,
  kQuantized,
  kHybridSymmetric,
  kHybridAsymmetric,
};

struct ArithmeticRow {
  std::string_view name;
  Numerics numerics;
  lockstep_type values;   // of inputs and output; in a conversion, of the side that it is named by
  lockstep_type weights;  // of the matrices; without any, as `values`
  int version;            // of the operator, as the converter writes it
};

struct OperatorRow {
  constexpr bool is_bidirectional() const { return directions == 2; }
  // Only for a target whose scope names it.
  constexpr bool on_request() const { return since > 1; }

  Op op;
  OperatorKind kind;
  std::string_view name;        // in recipes and selections
  std::string_view short_name;  // in sentences
  std::string_view schema_name;
  int schema_code, schema_options;
  Mode first_mode;  // the others follow it, one for each arithmetic
  std::span<const ArithmeticRow> arithmetics;
  Op part = op;   // the operator that computes each of its directions
  int since = 1;  // the version of the C header, and of the suites, that brought it
  int gates = 0, directions = 1;
  bool single_step = false;  // x and y have no axis of time
};

// clang-format off
inline constexpr ArithmeticRow kAddArithmetics[] = {
    {"float32",     Numerics::kFloat,        LOCKSTEP_FLOAT32, LOCKSTEP_FLOAT32, 1},
    {"float16",     Numerics::kFloat,        LOCKSTEP_FLOAT16, LOCKSTEP_FLOAT16, 6},
    {"int32",       Numerics::kPlainInteger, LOCKSTEP_INT32,   LOCKSTEP_INT32,   1},
    {"int64",       Numerics::kPlainInteger, LOCKSTEP_INT64,   LOCKSTEP_INT64,   4},
    {"int16-plain", Numerics::kPlainInteger, LOCKSTEP_INT16,   LOCKSTEP_INT16,   5},
    {"uint8",       Numerics::kQuantized,    LOCKSTEP_UINT8,   LOCKSTEP_UINT8,   1},
    {"int8",        Numerics::kQuantized,    LOCKSTEP_INT8,    LOCKSTEP_INT8,    2},
    {"int16",       Numerics::kQuantized,    LOCKSTEP_INT16,   LOCKSTEP_INT16,   3},
    {"int16-shift", Numerics::kQuantized,    LOCKSTEP_INT16,   LOCKSTEP_INT16,   1}};

inline constexpr ArithmeticRow kMulArithmetics[] = {
    {"float32", Numerics::kFloat,        LOCKSTEP_FLOAT32, LOCKSTEP_FLOAT32, 1},
    {"int32",   Numerics::kPlainInteger, LOCKSTEP_INT32,   LOCKSTEP_INT32,   1},
    {"uint8",   Numerics::kQuantized,    LOCKSTEP_UINT8,   LOCKSTEP_UINT8,   1},
    {"int8",    Numerics::kQuantized,    LOCKSTEP_INT8,    LOCKSTEP_INT8,    2},
    {"int16",   Numerics::kQuantized,    LOCKSTEP_INT16,   LOCKSTEP_INT16,   4}};
inline constexpr ArithmeticRow kSubArithmetics[] = {
    {"float32",     Numerics::kFloat,        LOCKSTEP_FLOAT32, LOCKSTEP_FLOAT32, 1},
    {"int32",       Numerics::kPlainInteger, LOCKSTEP_INT32,   LOCKSTEP_INT32,   1},
    {"uint8",       Numerics::kQuantized,    LOCKSTEP_UINT8,   LOCKSTEP_UINT8,   1},
    {"int8",        Numerics::kQuantized,    LOCKSTEP_INT8,    LOCKSTEP_INT8,    2},
    {"int16",       Numerics::kQuantized,    LOCKSTEP_INT16,   LOCKSTEP_INT16,   5},
    {"int16-shift", Numerics::kQuantized,    LOCKSTEP_INT16,   LOCKSTEP_INT16,   1}};
// Each unary operator has a few in a row.
inline constexpr ArithmeticRow kUnaryArithmetics[] = {
    {"float32", Numerics::kFloat,     LOCKSTEP_FLOAT32, LOCKSTEP_FLOAT32, 1},
    {"uint8",   Numerics::kQuantized, LOCKSTEP_UINT8,   LOCKSTEP_UINT8,   1},
    {"int8",    Numerics::kQuantized, LOCKSTEP_INT8,    LOCKSTEP_INT8,    2},
    {"int16",   Numerics::kQuantized, LOCKSTEP_INT16,   LOCKSTEP_INT16,   3},
    {"float16", Numerics::kFloat,     LOCKSTEP_FLOAT16, LOCKSTEP_FLOAT16, 3}};
inline constexpr ArithmeticRow kDenseArithmetics[] = {
    {"float",       Numerics::kFloat,            LOCKSTEP_FLOAT32, LOCKSTEP_FLOAT32, 1},
    {"hybrid-sym",  Numerics::kHybridSymmetric,  LOCKSTEP_FLOAT32, LOCKSTEP_INT8,    3},
    {"hybrid-asym", Numerics::kHybridAsymmetric, LOCKSTEP_FLOAT32, LOCKSTEP_INT8,    9},
    {"uint8",       Numerics::kQuantized,        LOCKSTEP_UINT8,   LOCKSTEP_UINT8,   1},
    {"int8",        Numerics::kQuantized,        LOCKSTEP_INT8,    LOCKSTEP_INT8,    4},
    {"16x8",        Numerics::kQuantized,        LOCKSTEP_INT16,   LOCKSTEP_INT8,    7}};
// Each recurrent operator has the first few.
inline constexpr ArithmeticRow kRecurrentArithmetics[] = {
    {"float",          Numerics::kFloat,            LOCKSTEP_FLOAT32, LOCKSTEP_FLOAT32, 1},
    {"hybrid-sym",     Numerics::kHybridSymmetric,  LOCKSTEP_FLOAT32, LOCKSTEP_INT8,    2},
    {"hybrid-asym",    Numerics::kHybridAsymmetric, LOCKSTEP_FLOAT32, LOCKSTEP_INT8,    3},
    {"hybrid-u8-sym",  Numerics::kHybridSymmetric,  LOCKSTEP_FLOAT32, LOCKSTEP_UINT8,   1},
    {"hybrid-u8-asym", Numerics::kHybridAsymmetric, LOCKSTEP_FLOAT32, LOCKSTEP_UINT8,   1},
    {"int8",           Numerics::kQuantized,        LOCKSTEP_INT8,    LOCKSTEP_INT8,    1},
    {"16x8",           Numerics::kQuantized,        LOCKSTEP_INT16,   LOCKSTEP_INT8,    5}};
inline constexpr auto kFloatAndHybrid = std::span(kRecurrentArithmetics).first<5>();

inline constexpr OperatorRow kOperators[] = {
    {.op = Op::kAdd, .kind = OperatorKind::kBinary, .name = "add", .short_name = "ADD",
     .schema_name = "ADD", .schema_code = 0, .schema_options = 11,
     .first_mode = LOCKSTEP_ADD_FLOAT32, .arithmetics = kAddArithmetics},
    {.op = Op::kRnn, .kind = OperatorKind::kRecurrent, .name = "rnn", .short_name = "RNN",
     .schema_name = "UNIDIRECTIONAL_SEQUENCE_RNN", .schema_code = 35, .schema_options = 31,
     .first_mode = LOCKSTEP_RNN_FLOAT, .arithmetics = kFloatAndHybrid, .gates = 1},
    {.op = Op::kLstm, .kind = OperatorKind::kRecurrent, .name = "lstm", .short_name = "LSTM",
     .schema_name = "UNIDIRECTIONAL_SEQUENCE_LSTM", .schema_code = 44, .schema_options = 71,
     .first_mode = LOCKSTEP_LSTM_FLOAT, .arithmetics = kRecurrentArithmetics, .gates = 4},
    {.op = Op::kBirnn, .kind = OperatorKind::kRecurrent, .name = "birnn", .short_name = "bidirectional RNN",
     .schema_name = "BIDIRECTIONAL_SEQUENCE_RNN", .schema_code = 46, .schema_options = 70,
     .first_mode = LOCKSTEP_BIRNN_FLOAT, .arithmetics = kFloatAndHybrid,
     .part = Op::kRnn, .since = 2, .gates = 1, .directions = 2},
    {.op = Op::kBilstm, .kind = OperatorKind::kRecurrent, .name = "bilstm", .short_name = "bidirectional LSTM",
     .schema_name = "BIDIRECTIONAL_SEQUENCE_LSTM", .schema_code = 52, .schema_options = 69,
     .first_mode = LOCKSTEP_BILSTM_FLOAT, .arithmetics = kFloatAndHybrid,
     .part = Op::kLstm, .since = 2, .gates = 4, .directions = 2},
    {.op = Op::kRnnStep, .kind = OperatorKind::kRecurrent, .name = "rnn-step", .short_name = "single-step RNN",
     .schema_name = "RNN", .schema_code = 24, .schema_options = 7,
     .first_mode = LOCKSTEP_RNN_STEP_FLOAT, .arithmetics = kFloatAndHybrid,
     .part = Op::kRnn, .since = 2, .gates = 1, .single_step = true},
    {.op = Op::kLstmStep, .kind = OperatorKind::kRecurrent, .name = "lstm-step", .short_name = "single-step LSTM",
     .schema_name = "LSTM", .schema_code = 16, .schema_options = 14,
     .first_mode = LOCKSTEP_LSTM_STEP_FLOAT, .arithmetics = std::span(kRecurrentArithmetics).first<6>(),
     .part = Op::kLstm, .since = 2, .gates = 4, .single_step = true},
    {.op = Op::kFc, .kind = OperatorKind::kDense, .name = "fc", .short_name = "FULLY_CONNECTED",
     .schema_name = "FULLY_CONNECTED", .schema_code = 9, .schema_options = 8,
     .first_mode = LOCKSTEP_FC_FLOAT, .arithmetics = kDenseArithmetics, .since = 3},
    {.op = Op::kMul, .kind = OperatorKind::kBinary, .name = "mul", .short_name = "MUL",
     .schema_name = "MUL", .schema_code = 18, .schema_options = 21,
     .first_mode = LOCKSTEP_MUL_FLOAT32, .arithmetics = kMulArithmetics, .since = 3},
    {.op = Op::kSub, .kind = OperatorKind::kBinary, .name = "sub", .short_name = "SUB",
     .schema_name = "SUB", .schema_code = 41, .schema_options = 28,
     .first_mode = LOCKSTEP_SUB_FLOAT32, .arithmetics = kSubArithmetics, .since = 3},
    {.op = Op::kLogistic, .kind = OperatorKind::kUnary, .name = "logistic", .short_name = "LOGISTIC",
     .schema_name = "LOGISTIC", .schema_code = 14, .schema_options = 0,
     .first_mode = LOCKSTEP_LOGISTIC_FLOAT32, .arithmetics = std::span(kUnaryArithmetics).first<4>(), .since = 3},
    {.op = Op::kTanh, .kind = OperatorKind::kUnary, .name = "tanh", .short_name = "TANH",
     .schema_name = "TANH", .schema_code = 28, .schema_options = 0,
     .first_mode = LOCKSTEP_TANH_FLOAT32, .arithmetics = std::span(kUnaryArithmetics).first<4>(), .since = 3},
    {.op = Op::kQuantize, .kind = OperatorKind::kUnary, .name = "quantize", .short_name = "QUANTIZE",
     .schema_name = "QUANTIZE", .schema_code = 114, .schema_options = 0,
     .first_mode = LOCKSTEP_QUANTIZE_UINT8, .arithmetics = std::span(kUnaryArithmetics).subspan<1, 3>(), .since = 3},
    {.op = Op::kDequantize, .kind = OperatorKind::kUnary, .name = "dequantize", .short_name = "DEQUANTIZE",
     .schema_name = "DEQUANTIZE", .schema_code = 6, .schema_options = 0,
     .first_mode = LOCKSTEP_DEQUANTIZE_UINT8, .arithmetics = std::span(kUnaryArithmetics).last<4>(), .since = 3},
};
// clang-format on

inline constexpr int kOpCount = std::size(kOperators);
inline constexpr int kModeCount =
    kOperators[kOpCount - 1].first_mode + kOperators[kOpCount - 1].arithmetics.size();

constexpr const OperatorRow& RowOf(Op op) { return kOperators[static_cast<int>(op)]; }

struct ModeInfo : ArithmeticRow {
  Mode mode;
  Op op;
  Mode part;  // of its parts or, if it has none, itself
};

inline constexpr std::array<ModeInfo, kModeCount> kModes = [] {
  std::array<ModeInfo, kModeCount> modes = {};
  int next = 0;
  for (const OperatorRow& row : kOperators) {
    if (row.first_mode != next) __builtin_trap();  // the C header has other numbers
    for (int part = RowOf(row.part).first_mode; const ArithmeticRow& arithmetic : row.arithmetics) {
      modes[next] = {arithmetic, Mode{next}, row.op, Mode{part++}};
      ++next;
    }
  }
  return modes;
}();

// The scope of a port that has them all: "add; rnn; ...".
inline constexpr auto kEveryOperator = [] {
  std::array<char, 16 * kOpCount> text = {};
  size_t end = 0;
  for (const OperatorRow& row : kOperators) {
    for (const char letter : std::string_view(end > 0 ? "; " : "")) text[end++] = letter;
    for (const char letter : row.name) text[end++] = letter;
  }
  return text;
}();

constexpr const ModeInfo& Info(Mode mode) { return kModes[mode]; }
constexpr Op OpOf(Mode mode) { return Info(mode).op; }
constexpr const OperatorRow& OperatorOf(Mode mode) { return RowOf(OpOf(mode)); }
constexpr Mode PartMode(Mode mode) { return Info(mode).part; }
constexpr bool IsBinary(Mode mode) { return OperatorOf(mode).kind == OperatorKind::kBinary; }
constexpr bool IsUnary(Mode mode) { return OperatorOf(mode).kind == OperatorKind::kUnary; }
constexpr bool IsDense(Mode mode) { return OperatorOf(mode).kind == OperatorKind::kDense; }
constexpr bool IsRecurrent(Mode mode) { return OperatorOf(mode).kind == OperatorKind::kRecurrent; }
// Each element of y comes from one element of each input.
constexpr bool IsElementwise(Mode mode) { return IsBinary(mode) || IsUnary(mode); }
// ADD and SUB, which have one arithmetic but for a sign.
constexpr bool IsSum(Mode mode) { return IsBinary(mode) && OpOf(mode) != Op::kMul; }
constexpr bool IsShiftPath(Mode mode) {
  return mode == LOCKSTEP_ADD_INT16_SHIFT || mode == LOCKSTEP_SUB_INT16_SHIFT;
}
constexpr bool IsActivation(Mode mode) {
  return OpOf(mode) == Op::kLogistic || OpOf(mode) == Op::kTanh;
}
constexpr bool IsConversion(Mode mode) { return IsUnary(mode) && !IsActivation(mode); }
constexpr bool IsRnn(Mode mode) { return OperatorOf(mode).gates == 1; }
constexpr bool IsLstm(Mode mode) { return OperatorOf(mode).gates == 4; }
constexpr bool IsQuantized(Mode mode) { return Info(mode).numerics == Numerics::kQuantized; }
constexpr bool IsAsymmetric(Mode mode) {
  return Info(mode).numerics == Numerics::kHybridAsymmetric;
}
constexpr bool IsHybrid(Mode mode) {
  return IsAsymmetric(mode) || Info(mode).numerics == Numerics::kHybridSymmetric;
}

// A new kind gets a parameter here, so that the compiler lists each place that must give it a
// meaning.
template <typename T>
constexpr T ForKindOf(Mode mode, T binary, T unary, T dense, T recurrent) {
  return IsBinary(mode) ? binary : IsUnary(mode) ? unary : IsDense(mode) ? dense : recurrent;
}

inline constexpr std::string_view kActivationNames[] = {"none",  "relu", "relu_n1_to_1",
                                                        "relu6", "tanh", "sign_bit"};

}  // namespace lockstep
