#include "reference/situations.h"

#include <algorithm>
#include <bit>

#include "models/ops/mode.h"
#include "models/ops/operator.h"

namespace lockstep {
namespace {

constexpr const char* kSiteNames[] = {
    "operand", "scales",   "a",     "b",           "sum",         "activation", "weight",
    "x-row",   "h-row",    "m-row", "zero-point",  "w-product",   "r-product",  "peephole",
    "gate",    "variance", "norm",  "norm-weight", "norm-output", "sigmoid",    "tanh",
    "forget",  "update",   "cell",  "cell-clip",   "hidden",      "projection", "proj-clip"};
static_assert(std::size(kSiteNames) == static_cast<size_t>(Site::kCount));

constexpr const char* kEventNames[] = {"tie-positive",
                                       "tie-negative",
                                       "product-tie-positive",
                                       "product-tie-negative",
                                       "above",
                                       "below",
                                       "far-above",
                                       "far-below",
                                       "max",
                                       "min",
                                       "zero",
                                       "positive",
                                       "negative",
                                       "tiny",
                                       "infinite",
                                       "nan",
                                       "equal",
                                       "extreme",
                                       "long-run",
                                       "overflow",
                                       "huge"};
static_assert(1 << (std::size(kEventNames) - 1) == kLastEvent);

constexpr uint32_t kTies = kTiePositive | kTieNegative;
constexpr uint32_t kAllTies = kTies | kProductTiePositive | kProductTieNegative;
constexpr uint32_t kOutside = kAbove | kBelow;
constexpr uint32_t kFarOutside = kOutside | kFarAbove | kFarBelow;
constexpr uint32_t kExtremes = kMax | kMin;
constexpr uint32_t kRowKinds = kZero | kPositive | kNegative;

void RequireForBinary(Mode mode, Situations& required) {
  required.Note(Site::kOperand, kExtremes);
  required.Note(Site::kSum, kOutside);
  required.Note(Site::kActivation, kOutside);
  if (Info(mode).numerics == Numerics::kFloat) {
    required.Note(Site::kOperand, kInfinite | kNan | kTiny);
    required.Note(Site::kSum, kTies | kZero | kTiny);
  } else if (IsQuantized(mode)) {
    const bool general = !IsShiftPath(mode);
    required.Note(Site::kScales, kEqual | kExtreme);
    if (general) required.Note(Site::kSum, kAllTies | kFarOutside);
    if (!IsSum(mode)) return;
    required.Note(Site::kA, general ? kAllTies : kTies);
    required.Note(Site::kB, general ? kAllTies : kTies);
  }
}

void RequireForUnary(Mode mode, Situations& required) {
  const bool floats = IsFloat(Info(mode).values);
  required.Note(Site::kOperand, kExtremes | (floats ? kInfinite | kNan | kTiny : 0u));
  if (OpOf(mode) == Op::kQuantize) required.Note(Site::kSum, kAllTies | kFarOutside);
  if (IsActivation(mode))
    required.Note(OpOf(mode) == Op::kTanh ? Site::kTanh : Site::kSigmoid, kFarOutside | kZero);
}

void RequireForDense(Mode mode, Situations& required) {
  required.Note(Site::kXRow, kRowKinds | (IsHybrid(mode) ? kTies : 0u));
  required.Note(Site::kActivation, kOutside);
  if (Info(mode).weights == LOCKSTEP_INT8) required.Note(Site::kWeight, kMax);
  if (IsAsymmetric(mode)) required.Note(Site::kZeroPoint, kTies);
  if (!IsQuantized(mode)) return;
  required.Note(Site::kOperand, kExtremes);
  required.Note(Site::kSum, kTies | kFarOutside);
  if (mode == LOCKSTEP_FC_16X8) required.Note(Site::kWProduct, kOutside);
}

uint32_t LongRunIn(Mode mode) { return OperatorOf(mode).single_step ? 0u : kLongRun; }

void RequireForFloatSequence(Mode mode, Situations& required) {
  required.Note(Site::kXRow, kRowKinds);
  required.Note(Site::kHRow, kRowKinds);
  required.Note(Site::kActivation, kOutside);
  required.Note(Site::kTanh, kFarOutside | kTiny | LongRunIn(mode));
  if (IsHybrid(mode)) {
    required.Note(Site::kWeight, kMax);
    required.Note(Site::kXRow, kTies);
    required.Note(Site::kHRow, kTies);
  }
  if (IsAsymmetric(mode)) required.Note(Site::kZeroPoint, kTies);
}

void RequireForFloatLstm(Mode mode, Situations& required) {
  RequireForFloatSequence(mode, required);
  required.Note(Site::kSigmoid, kFarOutside);
  required.Note(Site::kCellClip, kOutside);
  required.Note(Site::kProjClip, kOutside);
  required.Note(Site::kMRow, kRowKinds);
  if (OpOf(mode) != Op::kBilstm) required.Note(Site::kVariance, kZero | kTiny);
}

void RequireForIntegerLstm(Mode mode, Situations& required) {
  const bool int8 = PartMode(mode) == LOCKSTEP_LSTM_INT8;
  required.Note(Site::kOperand, kExtremes);
  required.Note(Site::kWeight, kMax);
  required.Note(Site::kScales, kEqual | kExtreme);
  required.Note(Site::kXRow, kRowKinds);
  required.Note(Site::kWProduct, (int8 ? kAllTies : kTies) | kOutside);
  required.Note(Site::kRProduct, (int8 ? kAllTies : kTies) | kOutside);
  required.Note(Site::kSigmoid, kZero | kExtremes);
  required.Note(Site::kTanh, kZero | kExtremes | LongRunIn(mode));
  required.Note(Site::kForget, kTies);
  required.Note(Site::kUpdate, kTies);
  required.Note(Site::kCell, kOutside);
  required.Note(Site::kCellClip, kOutside);
  required.Note(Site::kHidden, kTies | kOutside);
  if (!int8) return required.Note(Site::kGate, kOutside);
  required.Note(Site::kPeephole, kAllTies | kOutside);
  required.Note(Site::kVariance, kZero | kTiny | kNegative);
  // Its multiplier is an inverse root, whose product ties one value in about 2^23.
  required.Note(Site::kNorm, kTies);
  required.Note(Site::kNormWeight, kTies);
  required.Note(Site::kNormOutput, kAllTies | kOutside);
  required.Note(Site::kProjection, kAllTies | kOutside);
  required.Note(Site::kProjClip, kOutside);
}

void RequireForRecurrent(Mode mode, Situations& required) {
  if (IsRnn(mode)) return RequireForFloatSequence(mode, required);
  (IsQuantized(mode) ? RequireForIntegerLstm : RequireForFloatLstm)(mode, required);
}

}  // namespace

bool Situations::HasAnywhere(Event event) const {
  return std::ranges::any_of(events_, [event](uint32_t events) { return events & event; });
}

Situations& Situations::operator|=(const Situations& other) {
  for (size_t site = 0; site < events_.size(); ++site) events_[site] |= other.events_[site];
  return *this;
}

std::vector<std::string> Situations::Names() const {
  std::vector<std::string> names;
  for (size_t site = 0; site < events_.size(); ++site) {
    for (uint32_t left = events_[site]; left != 0; left &= left - 1) {
      names.push_back(std::string(kSiteNames[site]) + '/' + kEventNames[std::countr_zero(left)]);
    }
  }
  return names;
}

Situations RequiredSituations(lockstep_mode mode) {
  Situations required;
  ForKindOf(mode, RequireForBinary, RequireForUnary, RequireForDense, RequireForRecurrent)(
      mode, required);
  return required;
}

}  // namespace lockstep
