// The table of modes: an operator with its arithmetic. Rows are only ever appended.
#pragma once

#include <array>
#include <cstdint>
#include <iterator>
#include <string_view>

#include "models/lockstep_port.h"

namespace lockstep {

enum class Op : uint8_t { kAdd, kRnn, kLstm, kBirnn, kBilstm, kRnnStep, kLstmStep };

// The scope of a port that has them all.
inline constexpr char kEveryOperator[] = "add; rnn; lstm; birnn; bilstm; rnn-step; lstm-step";

// The arithmetic that an operator is built from, in the order of the first operators.
enum class Family : uint8_t { kAdd, kRnn, kLstm };
using Mode = lockstep_mode;
using Activation = lockstep_activation;

enum class Numerics : uint8_t {
  kFloat,
  kPlainInteger,
  kQuantized,
  kHybridSymmetric,
  kHybridAsymmetric,
};

struct ModeInfo {
  Mode mode;
  Op op;
  std::string_view name;
  Numerics numerics;
  lockstep_type values;   // of inputs and output
  lockstep_type weights;  // of the matrices; for ADD, as `values`
  Mode part;              // of its parts or, if it has none, itself
};

inline constexpr ModeInfo kPlainModes[] = {
    // clang-format off
    {LOCKSTEP_ADD_FLOAT32,         Op::kAdd,  "float32",        Numerics::kFloat,            LOCKSTEP_FLOAT32, LOCKSTEP_FLOAT32},
    {LOCKSTEP_ADD_FLOAT16,         Op::kAdd,  "float16",        Numerics::kFloat,            LOCKSTEP_FLOAT16, LOCKSTEP_FLOAT16},
    {LOCKSTEP_ADD_INT32,           Op::kAdd,  "int32",          Numerics::kPlainInteger,     LOCKSTEP_INT32,   LOCKSTEP_INT32},
    {LOCKSTEP_ADD_INT64,           Op::kAdd,  "int64",          Numerics::kPlainInteger,     LOCKSTEP_INT64,   LOCKSTEP_INT64},
    {LOCKSTEP_ADD_INT16_PLAIN,     Op::kAdd,  "int16-plain",    Numerics::kPlainInteger,     LOCKSTEP_INT16,   LOCKSTEP_INT16},
    {LOCKSTEP_ADD_UINT8,           Op::kAdd,  "uint8",          Numerics::kQuantized,        LOCKSTEP_UINT8,   LOCKSTEP_UINT8},
    {LOCKSTEP_ADD_INT8,            Op::kAdd,  "int8",           Numerics::kQuantized,        LOCKSTEP_INT8,    LOCKSTEP_INT8},
    {LOCKSTEP_ADD_INT16,           Op::kAdd,  "int16",          Numerics::kQuantized,        LOCKSTEP_INT16,   LOCKSTEP_INT16},
    {LOCKSTEP_ADD_INT16_SHIFT,     Op::kAdd,  "int16-shift",    Numerics::kQuantized,        LOCKSTEP_INT16,   LOCKSTEP_INT16},
    {LOCKSTEP_RNN_FLOAT,           Op::kRnn,  "float",          Numerics::kFloat,            LOCKSTEP_FLOAT32, LOCKSTEP_FLOAT32},
    {LOCKSTEP_RNN_HYBRID_SYM,      Op::kRnn,  "hybrid-sym",     Numerics::kHybridSymmetric,  LOCKSTEP_FLOAT32, LOCKSTEP_INT8},
    {LOCKSTEP_RNN_HYBRID_ASYM,     Op::kRnn,  "hybrid-asym",    Numerics::kHybridAsymmetric, LOCKSTEP_FLOAT32, LOCKSTEP_INT8},
    {LOCKSTEP_RNN_HYBRID_U8_SYM,   Op::kRnn,  "hybrid-u8-sym",  Numerics::kHybridSymmetric,  LOCKSTEP_FLOAT32, LOCKSTEP_UINT8},
    {LOCKSTEP_RNN_HYBRID_U8_ASYM,  Op::kRnn,  "hybrid-u8-asym", Numerics::kHybridAsymmetric, LOCKSTEP_FLOAT32, LOCKSTEP_UINT8},
    {LOCKSTEP_LSTM_FLOAT,          Op::kLstm, "float",          Numerics::kFloat,            LOCKSTEP_FLOAT32, LOCKSTEP_FLOAT32},
    {LOCKSTEP_LSTM_HYBRID_SYM,     Op::kLstm, "hybrid-sym",     Numerics::kHybridSymmetric,  LOCKSTEP_FLOAT32, LOCKSTEP_INT8},
    {LOCKSTEP_LSTM_HYBRID_ASYM,    Op::kLstm, "hybrid-asym",    Numerics::kHybridAsymmetric, LOCKSTEP_FLOAT32, LOCKSTEP_INT8},
    {LOCKSTEP_LSTM_HYBRID_U8_SYM,  Op::kLstm, "hybrid-u8-sym",  Numerics::kHybridSymmetric,  LOCKSTEP_FLOAT32, LOCKSTEP_UINT8},
    {LOCKSTEP_LSTM_HYBRID_U8_ASYM, Op::kLstm, "hybrid-u8-asym", Numerics::kHybridAsymmetric, LOCKSTEP_FLOAT32, LOCKSTEP_UINT8},
    {LOCKSTEP_LSTM_INT8,           Op::kLstm, "int8",           Numerics::kQuantized,        LOCKSTEP_INT8,    LOCKSTEP_INT8},
    {LOCKSTEP_LSTM_16X8,           Op::kLstm, "16x8",           Numerics::kQuantized,        LOCKSTEP_INT16,   LOCKSTEP_INT8},
    // clang-format on
};

// Each of these is made of parts, which compute in a mode above.
struct ComposedMode {
  Mode mode;
  Op op;
  Mode part;
};

inline constexpr ComposedMode kComposedModes[] = {
    {LOCKSTEP_BIRNN_FLOAT, Op::kBirnn, LOCKSTEP_RNN_FLOAT},
    {LOCKSTEP_BIRNN_HYBRID_SYM, Op::kBirnn, LOCKSTEP_RNN_HYBRID_SYM},
    {LOCKSTEP_BIRNN_HYBRID_ASYM, Op::kBirnn, LOCKSTEP_RNN_HYBRID_ASYM},
    {LOCKSTEP_BIRNN_HYBRID_U8_SYM, Op::kBirnn, LOCKSTEP_RNN_HYBRID_U8_SYM},
    {LOCKSTEP_BIRNN_HYBRID_U8_ASYM, Op::kBirnn, LOCKSTEP_RNN_HYBRID_U8_ASYM},
    {LOCKSTEP_BILSTM_FLOAT, Op::kBilstm, LOCKSTEP_LSTM_FLOAT},
    {LOCKSTEP_BILSTM_HYBRID_SYM, Op::kBilstm, LOCKSTEP_LSTM_HYBRID_SYM},
    {LOCKSTEP_BILSTM_HYBRID_ASYM, Op::kBilstm, LOCKSTEP_LSTM_HYBRID_ASYM},
    {LOCKSTEP_BILSTM_HYBRID_U8_SYM, Op::kBilstm, LOCKSTEP_LSTM_HYBRID_U8_SYM},
    {LOCKSTEP_BILSTM_HYBRID_U8_ASYM, Op::kBilstm, LOCKSTEP_LSTM_HYBRID_U8_ASYM},
    {LOCKSTEP_RNN_STEP_FLOAT, Op::kRnnStep, LOCKSTEP_RNN_FLOAT},
    {LOCKSTEP_RNN_STEP_HYBRID_SYM, Op::kRnnStep, LOCKSTEP_RNN_HYBRID_SYM},
    {LOCKSTEP_RNN_STEP_HYBRID_ASYM, Op::kRnnStep, LOCKSTEP_RNN_HYBRID_ASYM},
    {LOCKSTEP_RNN_STEP_HYBRID_U8_SYM, Op::kRnnStep, LOCKSTEP_RNN_HYBRID_U8_SYM},
    {LOCKSTEP_RNN_STEP_HYBRID_U8_ASYM, Op::kRnnStep, LOCKSTEP_RNN_HYBRID_U8_ASYM},
    {LOCKSTEP_LSTM_STEP_FLOAT, Op::kLstmStep, LOCKSTEP_LSTM_FLOAT},
    {LOCKSTEP_LSTM_STEP_HYBRID_SYM, Op::kLstmStep, LOCKSTEP_LSTM_HYBRID_SYM},
    {LOCKSTEP_LSTM_STEP_HYBRID_ASYM, Op::kLstmStep, LOCKSTEP_LSTM_HYBRID_ASYM},
    {LOCKSTEP_LSTM_STEP_HYBRID_U8_SYM, Op::kLstmStep, LOCKSTEP_LSTM_HYBRID_U8_SYM},
    {LOCKSTEP_LSTM_STEP_HYBRID_U8_ASYM, Op::kLstmStep, LOCKSTEP_LSTM_HYBRID_U8_ASYM},
    {LOCKSTEP_LSTM_STEP_INT8, Op::kLstmStep, LOCKSTEP_LSTM_INT8},
};

inline constexpr int kModeCount = std::size(kPlainModes) + std::size(kComposedModes);

inline constexpr std::array<ModeInfo, kModeCount> kModes = [] {
  std::array<ModeInfo, kModeCount> modes = {};
  for (const ModeInfo& info : kPlainModes) {
    modes[info.mode] = info;
    modes[info.mode].part = info.mode;
  }
  for (const auto& [mode, op, part] : kComposedModes) {
    modes[mode] = modes[part];
    modes[mode].mode = mode;
    modes[mode].op = op;
  }
  return modes;
}();

constexpr const ModeInfo& Info(Mode mode) { return kModes[mode]; }
constexpr Op OpOf(Mode mode) { return Info(mode).op; }
constexpr Mode PartMode(Mode mode) { return Info(mode).part; }
constexpr Family FamilyOf(Mode mode) { return static_cast<Family>(OpOf(PartMode(mode))); }
constexpr bool IsQuantized(Mode mode) { return Info(mode).numerics == Numerics::kQuantized; }
constexpr bool IsAsymmetric(Mode mode) {
  return Info(mode).numerics == Numerics::kHybridAsymmetric;
}
constexpr bool IsHybrid(Mode mode) {
  return IsAsymmetric(mode) || Info(mode).numerics == Numerics::kHybridSymmetric;
}

inline constexpr std::string_view kActivationNames[] = {"none",  "relu", "relu_n1_to_1",
                                                        "relu6", "tanh", "sign_bit"};

}  // namespace lockstep
