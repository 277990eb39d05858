// Checks the building blocks over more values than a suite can hold. It runs on every instruction
// set, for which there is no cross-compiled GoogleTest.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <tuple>
#include <vector>

#include "base/random.h"
#include "optimized/activation.h"
#include "optimized/activation16.h"
#include "optimized/activation_table.h"
#include "optimized/entry.h"
#include "optimized/kernel.h"
#include "optimized/matrix.h"
#include "optimized/rescale.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

int failures = 0;

void ExpectEqual(const char* what, int64_t actual, int64_t expected) {
  if (actual == expected || ++failures > 20) return;
  std::printf("FAILED %s: %lld instead of %lld\n", what, static_cast<long long>(actual),
              static_cast<long long>(expected));
}

void ExpectAtMost(const char* what, double actual, double limit) {
  const bool passed = actual <= limit;
  std::printf("%s %s: %.3g, at most %.3g\n", passed ? "ok" : "FAILED", what, actual, limit);
  if (!passed) ++failures;
}

// Keeps a NaN, unlike std::max.
void Worsen(double& worst, double actual, double exact) {
  const double error = std::abs(actual - exact);
  if (std::isnan(error) || error > worst) worst = error;
}

double ExactSigmoid(double x) { return 1 / (1 + std::exp(-x)); }

int64_t PlainRescale(int64_t x, Ratio ratio) {
  const int64_t high = (x * ratio.mantissa + (1 << 30)) >> 31;
  const int64_t unit = int64_t{1} << -ratio.exponent;
  return (high + (high < 0 ? -unit : unit) / 2) / unit;
}

class Workspace {
 public:
  explicit Workspace(size_t bytes) : lines_(bytes / sizeof(Line) + 1) {}
  void* data() { return lines_.data(); }

 private:
  struct alignas(LOCKSTEP_WORKSPACE_ALIGNMENT) Line {};
  std::vector<Line> lines_;
};

void FloatActivationsAreAccurate() {
  double tanh_error = 0, sigmoid_error = 0;
  const auto visit = [&](F32 x) {
    const F32 tanh = Tanh(x), sigmoid = Sigmoid(x);
    for (int lane = 0; lane < kLanes; ++lane) {
      Worsen(tanh_error, tanh[lane], std::tanh(double{x[lane]}));
      Worsen(sigmoid_error, sigmoid[lane], ExactSigmoid(x[lane]));
    }
  };
  // LOCKSTEP_EVERY_FLOAT=1 leaves out none, and takes minutes.
  const uint32_t stride = std::getenv("LOCKSTEP_EVERY_FLOAT") ? 1 : 8191;
  for (uint32_t bits = 0; bits < As<uint32_t>(kInfinity); bits += stride * kLanes / 2) {
    F32 x;
    for (int lane = 0; lane < kLanes; ++lane) {
      x[lane] = As<float>(std::min(bits + lane / 2 * stride, As<uint32_t>(kInfinity) - 1) |
                          static_cast<uint32_t>(lane) << 31);
    }
    visit(x);
  }
  ExpectAtMost("error of float tanh", tanh_error, 4e-7);
  ExpectAtMost("error of float sigmoid", sigmoid_error, 4e-7);
}

// The sums were taken from LiteRT's own functions.
void FixedPointActivationsMatchChecksums() {
  std::vector<int16_t> inputs(65536), results(65536);
  std::iota(inputs.begin(), inputs.end(), INT16_MIN);
  const auto checksum = [&] {
    int64_t sum = 0;
    for (const int result : results) sum += std::abs(result);
    return sum;
  };
  Sigmoid16(inputs.data(), 65536, results.data());
  ExpectEqual("sum of sigmoid16", checksum(), 1073692684);
  ExpectEqual("sigmoid16(-1.0)", results[32768 - 4096], 8815);
  constexpr int64_t kTanhSums[] = {931515756,  1422691780, 1775487120, 1961386291,
                                   2054401825, 2100910133, 2124164267};
  for (int bits = 0; bits <= 6; ++bits) {
    Tanh16(inputs.data(), 65536, bits, results.data());
    ExpectEqual("sum of abs(tanh16)", checksum(), kTanhSums[bits]);
    ExpectEqual("tanh16 is odd", results[32768 - 4096], -results[32768 + 4096]);
  }
}

void TableActivationsMatchMicro() {
  ActivationTable table;
  table.Fill();
  constexpr int kKnown[][3] = {{-32768, 11, -32767}, {-4096, 8812, -24956}, {-1, 16382, -8},
                               {0, 16384, 0},        {1, 16386, 8},         {4096, 23956, 24956},
                               {32767, 32757, 32767}};
  for (const auto& [x, sigmoid, tanh] : kKnown) {
    ExpectEqual("table sigmoid", table.Sigmoid(Splat<I32>(x))[0], sigmoid);
    ExpectEqual("table tanh", table.Tanh(Splat<I32>(x), 3)[0], tanh);
  }
  double sigmoid_error = 0, tanh_error = 0;
  for (int x = INT16_MIN; x <= INT16_MAX; ++x) {
    const int lane = x & (kLanes - 1), bits = (x & 0xFFFF) % 7;
    I32 lanes{};
    lanes[lane] = x;
    Worsen(sigmoid_error, table.Sigmoid(lanes)[lane], 32768 * ExactSigmoid(x / 4096.0));
    Worsen(tanh_error, table.Tanh(lanes, bits)[lane], 32768 * std::tanh(std::ldexp(x, bits - 15)));
  }
  ExpectAtMost("error of table sigmoid in steps", sigmoid_error, 1.03);
  ExpectAtMost("error of table tanh in steps", tanh_error, 2.45);
}

void RatiosAreDerivedAsInLiteRt() {
  const std::pair<Ratio, Ratio> known[] = {{SplitRatio(0.1), {1717986918, -3}},
                                           {SplitRatio(1 - 0x1p-40), {1 << 30, 1}},
                                           {SplitRatio(0x1p-32), {1 << 30, -31}},
                                           {SplitRatio(0x1p-33), {0, 0}},
                                           {SplitRatio(0), {0, 0}},
                                           {InverseSqrt(1), {INT32_MAX, 0}},
                                           {InverseSqrt(2), {1518498372, 0}},
                                           {InverseSqrt(100), {214748363, 0}},
                                           {InverseSqrt(1 << 20), {268435457, -7}}};
  for (const auto& [actual, expected] : known) {
    ExpectEqual("mantissa", actual.mantissa, expected.mantissa);
    ExpectEqual("exponent", actual.exponent, expected.exponent);
  }
}

void RescaleRoundsTwice() {
  Random random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const Ratio ratio{random.Pick({1 << 30, INT32_MAX, random.Between(1 << 30, INT32_MAX)}),
                      -random.Between(0, 31)};
    I32 x;
    for (int lane = 0; lane < kLanes; ++lane) {
      const int tie = static_cast<int>(random.Next() << -ratio.exponent);
      x[lane] = random.Pick(
          {INT32_MIN, INT32_MAX, tie, random.Between(-9, 9), random.Between(INT32_MIN, INT32_MAX)});
    }
    const I32 y = Rescaler(ratio)(x);
    for (int lane = 0; lane < kLanes; ++lane) {
      ExpectEqual("rescale", y[lane], PlainRescale(x[lane], ratio));
    }
  }
}

// The short row is followed by more of the same value, which must not count.
void ExtremeProductsAreExact(int depth) {
  Workspace persistent(1 << 21), scratch(1 << 21);
  Memory memory{Arena(persistent.data()), Arena(scratch.data())};
  Int8Matrix matrix(
      {.blocks = 1, .height = 1, .depth = depth, .block_width = kLanes, .max_rows = 1}, memory);
  for (const int8_t w : {-128, 127}) {
    std::vector<int8_t> weights(depth, w);
    matrix.Pack(0, {.data = weights.data()});
    for (const int8_t x : {-128, -1, 127}) {
      for (const int zero_point : {-128, 0, 127}) {
        int32_t sums[kPanel];
        matrix.SetRow(0, zero_point, [x](int) { return Splat<I8>(x); });
        matrix.Multiply(1, {sums, kPanel});
        ExpectEqual("8-bit product", sums[0], int64_t{depth} * w * (x - zero_point));
      }
    }
  }
}

// Pairs of weights on both sides of what ShortDot can take, at each place of a lane, meet extreme
// x. With few of them it has a list to add, and with many it must not be used.
void ProductsAreExactAroundSaturation(int special_pairs) {
  constexpr int kHeight = 2 * kPanel - 3, kDepth = 101, kRows = 7;
  constexpr std::pair<int8_t, int8_t> kPairs[] = {{127, -1},  {127, -2},   {-128, 0}, {-128, 1},
                                                  {0, -128},  {-65, 64},   {1, -127}, {-128, 127},
                                                  {127, 127}, {-128, -128}};
  Random random(special_pairs);
  const MatrixShape shape = {.blocks = 1,
                             .height = kHeight,
                             .depth = kDepth,
                             .block_width = 2 * kPanel,
                             .max_rows = kRows};
  Workspace persistent(1 << 16), scratch(1 << 16);
  Memory memory{Arena(persistent.data()), Arena(scratch.data())};
  Int8Matrix matrix(shape, memory);
  for (int trial = 0; trial < 50; ++trial) {
    int8_t w[kHeight][kDepth], x[kRows][kDepth];
    const int8_t* rows[kRows];
    for (auto& row : w) std::ranges::generate(row, [&] { return random.Between(-64, 64); });
    for (int n = 0; n < special_pairs; ++n) {
      int8_t* pair = &w[random.Between(0, kHeight - 1)][2 * random.Between(0, kDepth / 2 - 1)];
      std::tie(pair[0], pair[1]) = random.Pick(kPairs);
    }
    for (int r = 0; r < kRows; ++r) {
      std::ranges::generate(x[r], [&] { return random.Pick({-128, 127, -128, 127, 0, -1, 77}); });
      rows[r] = x[r];
    }
    const int zero_point = random.Between(-128, 127);
    int32_t sums[kRows][2 * kPanel];
    matrix.Pack(0, {.data = w});
    matrix.Multiply(rows, kRows, zero_point, {sums[0], std::size(sums[0])});
    for (int r = 0; r < kRows; ++r) {
      for (int output = 0; output < kHeight; ++output) {
        int32_t expected = 0;
        for (int k = 0; k < kDepth; ++k) expected += w[output][k] * (x[r][k] - zero_point);
        ExpectEqual("8-bit product near saturation", sums[r][output], expected);
      }
    }
  }
}

template <typename T>
void ExpectByteAddOfAllPairs(float a_scale, float b_scale, float y_scale, Random& random) {
  constexpr int kLow = std::numeric_limits<T>::min(), kHigh = std::numeric_limits<T>::max();
  std::vector<T> codes(256), y(65536);
  std::iota(codes.begin(), codes.end(), kLow);
  const auto tensor = [&](T* data, int rows, int columns, float scale) {
    return lockstep_tensor{.data = data,
                           .present = 1,
                           .type = std::is_signed_v<T> ? LOCKSTEP_INT8 : LOCKSTEP_UINT8,
                           .rank = 2,
                           .shape = {rows, columns},
                           .count = rows * columns,
                           .scale = scale,
                           .zero_point = random.Pick({kLow, kHigh, random.Between(kLow, kHigh),
                                                      random.Between(kLow + 100, kHigh - 100)})};
  };
  lockstep_op op{.mode = std::is_signed_v<T> ? LOCKSTEP_ADD_INT8 : LOCKSTEP_ADD_UINT8};
  const auto& [a, b, out] =
      op.add = {tensor(codes.data(), 256, 1, a_scale), tensor(codes.data(), 1, 256, b_scale),
                tensor(y.data(), 256, 256, y_scale)};
  lockstep_sizes sizes;
  Query(&op, &sizes);
  Workspace persistent(sizes.persistent), scratch(sizes.scratch);
  Prepare(&op, persistent.data());
  Invoke(&op, persistent.data(), scratch.data(), nullptr);

  const double common = 2.0 * std::max(a.scale, b.scale);
  const auto term = [&](const lockstep_tensor& input, int code) {
    return PlainRescale((code - input.zero_point) << 20, SplitRatio(input.scale / common));
  };
  const Ratio ratio = SplitRatio(common / (0x1p20 * out.scale));
  int64_t b_terms[256];
  for (int j = 0; j < 256; ++j) b_terms[j] = term(b, codes[j]);
  for (int i = 0; i < 256; ++i) {
    const int64_t a_term = term(a, codes[i]);
    for (int j = 0; j < 256; ++j) {
      const int64_t sum = out.zero_point + PlainRescale(a_term + b_terms[j], ratio);
      ExpectEqual("8-bit ADD", y[i * 256 + j], std::clamp<int64_t>(sum, kLow, kHigh));
    }
  }
}

// The short cuts of 8-bit ADD, with scales that put many pairs on a tie or near one.
void ByteAddIsExactForAllPairs() {
  Random random(2);
  // LOCKSTEP_MANY_SCALES=1 takes minutes.
  const int trials = std::getenv("LOCKSTEP_MANY_SCALES") ? 100000 : 120;
  for (int trial = 0; trial < trials; ++trial) {
    const double unit = random.OneIn(2) ? 1 : random.Uniform(1, 2);
    const auto scale = [&](int lowest_exponent, int highest_exponent) {
      const double kinds[] = {random.Uniform(1, 2), 1 + random.Between(-2, 2) * 0x1p-20, 1,
                              random.Between(4, 7) / 4.0};
      const int exponent = random.Between(lowest_exponent, highest_exponent);
      return static_cast<float>(std::ldexp(unit * kinds[trial % 4], exponent));
    };
    const float a = scale(-3, 0), b = scale(-3, 0), y = trial % 3 ? scale(0, 2) : scale(-14, 8);
    const auto expect =
        random.OneIn(2) ? ExpectByteAddOfAllPairs<int8_t> : ExpectByteAddOfAllPairs<uint8_t>;
    expect(a, b, y, random);
  }
}

// The suites feed all of an operator's weights or none, but a model may feed just one.
void AnyFedParameterIsPackedAgain() {
  lockstep_op op{};
  const auto feed_in_turn = [&](Mode mode, const std::vector<lockstep_tensor*>& parameters) {
    op.mode = mode;
    for (lockstep_tensor* parameter : parameters) {
      parameter->present = 1;
      ExpectEqual("a fed parameter varies", ParametersVary(op), true);
      parameter->constant = 1;
      ExpectEqual("a constant parameter varies", ParametersVary(op), false);
    }
  };
  feed_in_turn(LOCKSTEP_RNN_FLOAT, {&op.rnn.w, &op.rnn.r, &op.rnn.bias});
  feed_in_turn(LOCKSTEP_LSTM_FLOAT, {&op.lstm.projection, &op.lstm.projection_bias});
  for (lockstep_gate& gate : op.lstm.gates) {
    feed_in_turn(LOCKSTEP_LSTM_FLOAT, {&gate.w, &gate.r, &gate.bias, &gate.peephole, &gate.norm});
  }
}

}  // namespace

int RunTests() {
  FloatActivationsAreAccurate();
  FixedPointActivationsMatchChecksums();
  TableActivationsMatchMicro();
  RatiosAreDerivedAsInLiteRt();
  RescaleRoundsTwice();
  ExtremeProductsAreExact(5);
  ExtremeProductsAreExact(65536);
  for (const int special_pairs : {0, 12, 500}) ProductsAreExactAroundSaturation(special_pairs);
  ByteAddIsExactForAllPairs();
  AnyFedParameterIsPackedAgain();
  return failures == 0 ? 0 : 1;
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA

int main() { return lockstep::optimized::LOCKSTEP_ISA::RunTests(); }
