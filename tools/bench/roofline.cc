#include "tools/bench/roofline.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>

#include "base/array.h"
#include "models/ops/mode.h"
#include "models/ops/view.h"
#include "optimized/ports.h"

namespace lockstep::bench {
namespace {

#ifdef __x86_64__

struct alignas(64) Line {
  int64_t words[8] = {1};
};

constexpr int kRounds = 1000;
constexpr int kChains = 12;

// Each returns the multiply-adds that it did. The empty asm keeps the compiler from saving any.
[[gnu::target("avx2,fma")]] int FloatArithmetic() {
  __m256 sums[kChains] = {}, x = {};
  for (int round = 0; round < kRounds; ++round) {
#pragma unroll
    for (__m256& sum : sums) {
      sum = _mm256_fmadd_ps(x, x, sum);
      asm volatile("" : "+x"(sum), "+x"(x));
    }
  }
  return kRounds * kChains * 8;
}

// The fastest form that AVX2 has. It can saturate, so an exact kernel needs more instructions.
[[gnu::target("avx2")]] int ByteArithmetic() {
  __m256i sums[kChains] = {}, x = {};
  for (int round = 0; round < kRounds; ++round) {
#pragma unroll
    for (__m256i& sum : sums) {
      sum = _mm256_add_epi32(sum, _mm256_madd_epi16(_mm256_maddubs_epi16(x, x), x));
      asm volatile("" : "+x"(sum), "+x"(x));
    }
  }
  return kRounds * kChains * 32;
}

// Reads its memory in pieces, from the end at which the last sweep stopped.
[[gnu::target("avx2")]] void Sweep(std::span<const Line> lines, bool backward) {
  constexpr size_t kPiece = 1024;
  const size_t pieces = (lines.size() + kPiece - 1) / kPiece;
  for (size_t i = 0; i < pieces; ++i) {
    const auto rest = lines.subspan((backward ? pieces - 1 - i : i) * kPiece);
#pragma unroll 4
    for (const Line& line : rest.first(std::min(kPiece, rest.size()))) {
      const auto* halves = reinterpret_cast<const __m256i*>(&line);
      asm volatile("" : : "x"(halves[0]), "x"(halves[1]));
    }
  }
}

// Reads the inputs that are as large as the output, and writes that. The others may stay in L1.
template <int kInputs>
[[gnu::target("avx2")]] void Stream(const Line* a, const Line* b, std::span<Line> y) {
  for (size_t i = 0; i < y.size(); ++i) {
    for (int half = 0; half < 2; ++half) {
      __m256i value = _mm256_set1_epi64x(0x0123456789ABCDEF);  // which rules out memcpy and memset
      if (kInputs > 0) value ^= reinterpret_cast<const __m256i*>(&a[i])[half];
      if (kInputs > 1) value ^= reinterpret_cast<const __m256i*>(&b[i])[half];
      reinterpret_cast<__m256i*>(&y[i])[half] = value;
    }
  }
  asm volatile("" : : "r"(y.data()) : "memory");
}

template <typename Measure>
std::unique_ptr<Timed> Probe(Measure measure) {
  struct TimedProbe : Timed {
    explicit TimedProbe(Measure&& function) : measure(std::move(function)) {}
    double Time(int64_t count) override { return measure(count); }
    Measure measure;
  };
  return std::make_unique<TimedProbe>(std::move(measure));
}

std::vector<Line> Lines(int64_t bytes) { return std::vector<Line>(bytes / sizeof(Line) + 1); }

#endif

int64_t BytesOf(const lockstep_tensor& tensor) {
  return int64_t{tensor.count} * TypeSize(tensor.type);
}

struct Weights {
  int64_t count = 0, bytes = 0;

  void Add(const lockstep_tensor& tensor) {
    count += tensor.count;
    bytes += BytesOf(tensor);
  }
};

std::span<const lockstep_gate> GatesOf(const lockstep_op& op) {
  return {IsLstm(op.mode) ? op.lstm.gates : &op.rnn,
          static_cast<size_t>(OperatorOf(op.mode).gates)};
}

// Those that meet x, and those that each step must wait for.
std::pair<Weights, Weights> WeightsOf(const lockstep_op& op) {
  Weights input, recurrent;
  input.Add(op.dense.w);
  for (const lockstep_op& part : PartsOf(op)) {
    for (const lockstep_gate& gate : GatesOf(part)) {
      input.Add(gate.w);
      recurrent.Add(gate.r);
    }
    for (const lockstep_tensor& matrix : part.direction.aux_w) input.Add(matrix);
    recurrent.Add(part.lstm.projection);
  }
  return {input, recurrent};
}

}  // namespace

int64_t MultiplyAdds(const lockstep_op& op) {
  const auto [input, recurrent] = WeightsOf(op);
  const lockstep_sequence& sequence = PartsOf(op).front().sequence;
  return ForKindOf<int64_t>(op.mode, op.add.y.count, op.unary.y.count,
                            int64_t{op.dense.w.count} * op.dense.rows,
                            (input.count + recurrent.count) * sequence.batch * sequence.steps);
}

#ifndef __x86_64__

std::unique_ptr<Roofline> Roofline::Of(const lockstep_op& /*op*/) { return nullptr; }

#else

std::unique_ptr<Roofline> Roofline::Of(const lockstep_op& op) {
  if (!optimized::avx2::RunsHere() || IsUnary(op.mode)) return nullptr;
  auto roofline = std::make_unique<Roofline>();
  const auto arithmetic = IsFloat(Info(op.mode).weights) ? FloatArithmetic : ByteArithmetic;
  roofline->probes_.push_back(
      Probe([arithmetic](int64_t count) { return MeanNanoseconds(count, arithmetic); }));
  const double per_probe = arithmetic();

  if (IsBinary(op.mode)) {
    constexpr decltype(&Stream<0>) kStreams[] = {Stream<0>, Stream<1>, Stream<2>};
    const auto& [a, b, y] = op.add;
    const auto stream = kStreams[(a.count == y.count) + (b.count == y.count && b.data != a.data)];
    const std::vector<Line> lines = Lines(BytesOf(y));
    roofline->phases_ = {{0, 1}};
    roofline->probes_.push_back(
        Probe([stream, first = lines, second = lines, output = lines](int64_t count) mutable {
          return MeanNanoseconds(count, [&] { stream(first.data(), second.data(), output); });
        }));
    return roofline;
  }

  const lockstep_sequence& sequence = PartsOf(op).front().sequence;
  const int rows = IsDense(op.mode) ? op.dense.rows : sequence.batch * sequence.steps;
  const auto add_phase = [&](int64_t weights, int64_t bytes, int sweeps) {
    roofline->phases_.push_back({static_cast<double>(weights * rows) / per_probe, sweeps});
    roofline->probes_.push_back(
        Probe([lines = Lines(bytes), backward = false](int64_t count) mutable {
          return MeanNanoseconds(count, [&] { Sweep(lines, backward = !backward); });
        }));
  };
  if (sequence.steps <= 1) {
    const auto [input, recurrent] = WeightsOf(op);
    add_phase(input.count + recurrent.count, input.bytes + recurrent.bytes, 1);
    return roofline;
  }
  // One direction can have the caches to itself until its last step.
  for (const lockstep_op& part : PartsOf(op)) {
    const auto [input, recurrent] = WeightsOf(part);
    add_phase(input.count, input.bytes, 1);
    add_phase(recurrent.count, recurrent.bytes, sequence.steps);
  }
  return roofline;
}

#endif

Roofline::Bound Roofline::Combine(std::span<const double> times) const {
  double arithmetic = 0, memory = 0;
  for (size_t i = 0; i < phases_.size(); ++i) {
    const double computing = phases_[i].arithmetic_probes * times[0];
    const double reading = phases_[i].sweeps * times[i + 1];
    (computing > reading ? arithmetic : memory) += std::max(computing, reading);
  }
  return {arithmetic + memory, arithmetic > memory ? "arithmetic" : "memory"};
}

}  // namespace lockstep::bench
