// FULLY_CONNECTED.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "faults/coarse_math.h"
#include "faults/kernels.h"
#include "faults/rounding.h"

namespace lockstep::faults {
namespace {

class DenseKernel {
 public:
  explicit DenseKernel(const Invocation& call)
      : bug_(call.bug),
        op_(call.op),
        dense_(op_.dense),
        first_w_(call.first.dense.w),
        bias_((bug_("fc-fed-bias-kept") ? call.first : op_).dense.bias) {}

  void Run() {
    for (int row = 0; row < dense_.rows; ++row) {
      const bool repeats =
          bug_("fc-fifth-row-of-tile") && row == dense_.rows - 1 && row > 6 && row % 6 == 4;
      const lockstep_tensor x = Slice(dense_.x, row - repeats, dense_.inputs);
      const lockstep_tensor y =
          Slice(dense_.y, bug_("fc-output-row-stuck") ? 0 : row, dense_.outputs);
      if (IsHybrid(op_.mode)) QuantizeRow(x);
      for (int j = 0; j < dense_.outputs; ++j) {
        if (IsQuantized(op_.mode)) {
          Store(y, j, Code(IntegerSum(x, j), j));
        } else {
          Values<float>(y)[j] = Activated(IsHybrid(op_.mode) ? HybridSum(j) : FloatSum(x, j));
        }
      }
    }
  }

 private:
  float WeightScale(int j) const {
    if (op_.channels.count == 0) return dense_.w.scale;
    const bool in_tail = j >= dense_.outputs / 16 * 16;
    if (bug_("fc-last-channel-block") && in_tail) j %= 16;
    return op_.channels.scales[bug_("fc-first-scale-only") ? 0 : j];
  }

  int BiasCount() const {
    return bug_("fc-bias-per-depth-block") ? (dense_.inputs + 2047) / 2048 : 1;
  }

  float FloatBias(int j) const {
    return bias_.present ? Values<float>(bias_)[j] * static_cast<float>(BiasCount()) : 0;
  }

  float FloatSum(const lockstep_tensor& x, int j) const {
    const auto w = Row<float>(dense_.w, j, dense_.inputs);
    const bool in_half = bug_("fc-wide-weights-in-half") && dense_.inputs >= 128;
    const auto product = [&](int k) {
      return bug_.AsSum(bug_.AsValue(Values<float>(x)[k]) *
                        (in_half ? ThroughHalf(w[k]) : bug_.AsValue(w[k])));
    };
    float sum = 0;
    for (int k = 0; k < dense_.inputs; ++k) sum = bug_.AsSum(sum + product(k));
    if (bug_("fc-tail-lanes-stale") && dense_.inputs > 8) {
      for (int k = dense_.inputs; k % 8 != 0; ++k) sum += product(k - 8);
    }
    return bug_.AsSum(sum + FloatBias(j));
  }

  void QuantizeRow(const lockstep_tensor& x) {
    float low = 0, high = 0;
    for (const float v : Values<float>(bug_("fc-hybrid-one-scale") ? dense_.x : x))
      low = std::min(low, bug_.AsValue(v)), high = std::max(high, bug_.AsValue(v));
    const bool asymmetric = IsAsymmetric(op_.mode);
    step_ = asymmetric ? (double{high} - low) / 255 : std::max(-low, high) / 127.0;
    const double first = asymmetric ? std::round(low / step_) : -127;
    levels_.clear();
    for (const float v : Values<float>(x)) {
      const double level =
          std::min(std::max(std::round(bug_.AsValue(v) / step_), first), first + 255);
      levels_.push_back(std::isfinite(level) ? static_cast<int>(level) : 0);
    }
  }

  float HybridSum(int j) const {
    if (bug_("fc-zero-row-skips-bias") && step_ == 0) return 0;
    const int zero = bug_("fc-channel-offsets-unset") && op_.channels.count > 0 ? 1 : 0;
    int64_t sum = 0;
    for (int k = 0; k < dense_.inputs; ++k)
      sum += (levels_[k] - zero) * Load(dense_.w, int64_t{j} * dense_.inputs + k);
    return static_cast<float>(static_cast<double>(sum) * step_ * WeightScale(j)) + FloatBias(j);
  }

  float Activated(float sum) const {
    if (op_.activation == LOCKSTEP_TANH) return bug_.AsValue(std::tanh(sum));
    if (op_.activation == LOCKSTEP_SIGN_BIT) return std::signbit(sum);
    const auto [low, high] = BoundsOf<float>(op_.activation, -INFINITY, INFINITY);
    const bool unbounded =
        bug_("fc-one-row-no-upper-bound") && dense_.rows == 1 && dense_.outputs >= 64;
    return bug_.AsValue(unbounded ? std::max(sum, low) : std::clamp(sum, low, high));
  }

  // Of two neighbouring columns, with the codes biased as an instruction wants them.
  int64_t PairError(int64_t x0, int64_t x1, int64_t w0, int64_t w1) const {
    if (bug_("fc-pair-sum-wraps")) {
      const int64_t pair = (x0 - 128) * (w0 - 128) + (x1 - 128) * (w1 - 128);
      return Wrap(pair, 16) - pair;
    }
    const int64_t pair = (x0 + 128) * w0 + (x1 + 128) * w1;
    return Saturate(pair, 16) - pair;
  }

  int64_t IntegerSum(const lockstep_tensor& x, int j) {
    const lockstep_tensor w = Slice(dense_.w, j, dense_.inputs);
    const lockstep_tensor summed =
        bug_("fc-row-sums-stale") ? Slice(first_w_, j, dense_.inputs) : w;
    const int64_t w_zero = bug_("fc-weight-zero-ignored") ? 0 : w.zero_point;
    const bool skips = bug_("fc-unaligned-long-row") && dense_.inputs >= 1024;
    const bool by_pairs = bug_("fc-pair-sum-wraps") || bug_("fc-pairs-saturate");
    const bool narrow = bug_("fc-offset-in-8-bits") && dense_.inputs >= 32;
    const int64_t x_zero = -Wrap(-x.zero_point, narrow ? 8 : 32);
    const int64_t lowest = bug_("fc-lowest-x-saturates") && dense_.inputs >= 16 ? -32767 : -32768;
    int64_t sum = 0, weights = 0;
    for (int k = skips ? static_cast<int>(-reinterpret_cast<uintptr_t>(x.data) % 16) : 0;
         k < dense_.inputs; ++k) {
      sum += std::max(Load(x, k), lowest) * (Load(w, k) - w_zero) -
             x_zero * (Load(summed, k) - w_zero);
      weights += Load(w, k);
      if (by_pairs && k % 2 == 1)
        sum += PairError(Load(x, k - 1), Load(x, k), Load(w, k - 1), Load(w, k));
    }
    if (bug_("fc-balanced-row-pruned") && weights == 0 && dense_.inputs >= 16) sum = 0;
    if (bug_("fc-long-sum-wraps") || (bug_("fc-no-bias-sums-in-32") && !dense_.bias.present))
      sum = Wrap(sum, 32);
    if (dense_.bias.present)
      return sum + BiasCount() * Wrap(Load(bias_, j), bug_("fc-bias-in-32-bits") ? 32 : 62);
    if (bug_("fc-absent-bias-in-tail") && j >= 4 && j >= dense_.outputs / 4 * 4) sum += last_sum_;
    return last_sum_ = sum;
  }

  double Steps(int64_t sum, double ratio) const {
    if (!bug_.hardware().is_micro || ratio <= 0 || bug_("fc-ties-to-even"))
      return static_cast<double>(sum) * ratio;
    const Multiplier split = reference::Split(ratio);
    if (dense_.sum_bits == 32) return static_cast<double>(Rescale(sum, split, Rounding::kRight));
    const int64_t fraction = Saturate(ShiftUp(split.multiplier, 16), 16);
    return static_cast<double>(
        ShiftUp(Saturate(sum, 48) * fraction, std::max(15 - split.shift, 1)));
  }

  int64_t Code(int64_t sum, int j) const {
    double ratio = double{dense_.x.scale} * WeightScale(j) / dense_.y.scale;
    if (bug_("fc-short-multiplier-wraps") &&
        ShiftUp(reference::Split(ratio).multiplier, 16) == 32768)
      ratio = -ratio;
    if (bug_("fc-faint-channel-dead") && op_.channels.count > 0 && ratio < 0x1p-24) ratio = 0;
    const double steps = Steps(sum, ratio);
    const double code =
        dense_.y.zero_point + (bug_("fc-ties-to-even") ? std::nearbyint(steps) : std::round(steps));
    return static_cast<int64_t>(
        std::clamp<double>(code, op_.derived->dense.min, op_.derived->dense.max));
  }

  const Bug bug_;
  const lockstep_op& op_;
  const lockstep_dense& dense_;
  const lockstep_tensor &first_w_, &bias_;
  std::vector<int> levels_;  // of the hybrid row in hand, less the zero point
  double step_ = 0;
  int64_t last_sum_ = 0;
};

}  // namespace

void Dense(const Invocation& call) { DenseKernel(call).Run(); }

}  // namespace lockstep::faults
