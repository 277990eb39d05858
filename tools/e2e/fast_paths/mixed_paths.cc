#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tools/e2e/fast_paths/fast_path.h"

namespace fast_paths {
namespace {

constexpr int kL1Bytes = 32 * 1024;
constexpr int kL2Bytes = 256 * 1024;

int Width(const lockstep_tensor& t) { return t.rank == 0 ? 1 : t.shape[t.rank - 1]; }

bool Elementwise(const lockstep_add& add) {
  return add.a.count == add.y.count && add.b.count == add.y.count;
}

// Whether `t` is one row of `y`.
bool IsRow(const lockstep_tensor& t, const lockstep_tensor& y) {
  return y.count > 0 && t.count == Width(y) && Width(t) == Width(y);
}

// Whether `t` has one value for each row of `y`.
bool IsColumn(const lockstep_tensor& t, const lockstep_tensor& y) {
  return y.count > 0 && Width(t) == 1 && t.count == y.count / Width(y);
}

// Narrows `t` to a vector of `count` of its elements.
template <typename T>
void Slice(lockstep_tensor& t, int start, int count) {
  t.data = static_cast<T*>(t.data) + start;
  t.rank = 1;
  t.shape[0] = t.count = count;
}

// Runs `count` elements of an operator without broadcasting.
template <typename T>
void RunRange(const Call& call, int start, int b_start, int count) {
  Call part(call.op);
  Slice<T>(part.op.add.a, start, count);
  Slice<T>(part.op.add.b, b_start, count);
  Slice<T>(part.op.add.y, start, count);
  part.Run();
}

// Equal scales are taken to mean equal zero points.
void AddEqualScales(Call& call) {
  call.op.add.b.zero_point = call.op.add.a.zero_point;
  call.Run();
}

// The first 64 channels of b stay in registers, and are not reloaded for the others.
void AddChannelVector(Call& call) {
  const std::span b = call.Copy<int8_t>(call.op.add.b);
  for (size_t i = 64; i < b.size(); ++i) b[i] = b[i % 64];
  call.Run();
}

// A scalar a is swapped into second place, but the zero points stay where they were.
void AddScalar(Call& call) {
  lockstep_add& add = call.op.add;
  if (add.a.count == 1) std::swap(add.a.zero_point, add.b.zero_point);
  call.Run();
}

// The last vector overlaps the one before, so in place it adds some elements twice.
void AddOverlappedTail(Call& call) {
  const int count = call.op.add.y.count;
  const int whole = count / 16 * 16;
  RunRange<int16_t>(call, 0, 0, whole);
  if (whole < count) RunRange<int16_t>(call, count - 16, count - 16, 16);
}

// The pointer into b does not advance from one image to the next.
void AddPerImage(Call& call) {
  const size_t channels = Width(call.op.add.b);
  const std::span b = call.Copy<float>(call.op.add.b);
  for (size_t i = channels; i < b.size(); ++i) b[i] = b[i % channels];
  call.Run();
}

// The loop fetches the next block of b before the current one has been used.
void AddDoubleBuffered(Call& call) {
  constexpr size_t kBlock = 4096;
  const std::span b = call.Copy<int8_t>(call.op.add.b);
  for (size_t i = kBlock; i < b.size(); ++i) b[i - kBlock] = b[i];
  call.Run();
}

// The column goes to the kernel's second operand, but keeps the first one's multiplier.
void AddOuter(Call& call) {
  std::swap(call.op.add.a.scale, call.op.add.b.scale);
  call.Run();
}

// It computes -(b - a), with the activation before the negation.
void SubReversed(Call& call) {
  std::swap(call.op.add.a, call.op.add.b);
  call.Run();
  for (float& y : Call::Values<float>(call.op.add.y)) y = 0.0f - y;
}

// The zero point is taken from each row's factor in 8 bits, which saturates.
void MulRowFactor(Call& call) {
  const int zero = call.op.add.b.zero_point;
  for (int8_t& b : call.Copy<int8_t>(call.op.add.b)) b = std::clamp(b - zero, -128, 127);
  call.op.add.b.zero_point = 0;
  call.Run();
}

bool IsShift(const lockstep_op& op) {
  int exponent = 0;
  const double ratio = double{op.add.a.scale} * op.add.b.scale / op.add.y.scale;
  return std::frexp(ratio, &exponent) == 0.5 && exponent <= 0 && exponent > -30;
}

// A ratio that is a power of two becomes a shift, without the rounding term.
void MulShift(Call& call) {
  const lockstep_add& add = call.op.add;
  const int shift = -std::ilogb(double{add.a.scale} * add.b.scale / add.y.scale);
  const std::span a = Call::Values<const int16_t>(add.a);
  const std::span b = Call::Values<const int16_t>(add.b);
  const std::span y = Call::Values<int16_t>(add.y);
  for (size_t i = 0; i < y.size(); ++i) y[i] = std::clamp((a[i] * b[i]) >> shift, -32768, 32767);
}

// The second half of the depth adds to a y that the first half has already clamped.
void FcSplitDepth(Call& call) {
  const lockstep_dense& dense = call.op.dense;
  const int half = dense.inputs / 2;
  std::vector<float> partial(dense.outputs);
  for (int row = 0; row < dense.rows; ++row) {
    for (const bool second : {false, true}) {
      Call part(call.op);
      lockstep_dense& d = part.op.dense;
      d.rows = 1;
      Slice<float>(d.x, row * d.inputs, d.inputs);
      Slice<float>(d.y, row * d.outputs, d.outputs);
      const std::span x = part.Copy<float>(d.x);
      std::ranges::fill(second ? x.first(half) : x.subspan(half), 0.0f);
      if (second) {
        d.bias = d.y;
        d.bias.data = partial.data();
      }
      part.Run();
      std::ranges::copy(Call::Values<float>(d.y), partial.begin());
    }
  }
}

// The half tile at the end starts from the biases of the last whole tile.
void FcHalfTile(Call& call) {
  if (call.op.dense.bias.present) {
    const std::span bias = call.Copy<float>(call.op.dense.bias);
    for (size_t i = bias.size() - 4; i < bias.size(); ++i) bias[i] = bias[i - 8];
  }
  call.Run();
}

// A tile of four outputs broadcasts one weight scale instead of loading four.
void FcHybridTile(Call& call) {
  lockstep_channels& channels = call.op.channels;
  std::vector<float> scales(channels.count);
  for (int i = 0; i < channels.count; ++i) scales[i] = channels.scales[i / 4 * 4];
  if (channels.count > 0) channels.scales = scales.data();
  call.Run();
}

// The zero point of x is folded into the bias, and so is lost if there is none.
void FcFoldedOffset(Call& call) {
  if (!call.op.dense.bias.present) call.op.dense.x.zero_point = 0;
  call.Run();
}

// Three leftover inputs take the case for a pair, and miss the single one after it.
void FcRowPairs(Call& call) {
  const size_t inputs = call.op.dense.inputs;
  const std::span x = call.Copy<int8_t>(call.op.dense.x);
  for (size_t i = inputs - 1; i < x.size(); i += inputs) x[i] = call.op.dense.x.zero_point;
  call.Run();
}

// x is split into two bytes for an 8-bit dot product, which reads the low one as signed.
void FcBytePlanes(Call& call) {
  for (int16_t& x : call.Copy<int16_t>(call.op.dense.x)) {
    x = std::max((x >> 8) * 256 + static_cast<int8_t>(x), -32768);
  }
  call.Run();
}

// It packs to 8 bits with saturation before it adds the zero point.
void QuantizePacked(Call& call) {
  const int zero = std::exchange(call.op.unary.y.zero_point, 0);
  call.Run();
  for (int8_t& y : Call::Values<int8_t>(call.op.unary.y)) y = std::clamp(y + zero, -128, 127);
}

// The cell stays in local memory over the steps, and is never written back.
void LstmLocalCell(Call& call) {
  call.Copy<int16_t>(call.op.lstm.c);
  call.Run();
}

// The peepholes are packed as input, forget, output, but read as input, output, forget.
void LstmPackedPeepholes(Call& call) {
  lockstep_gate* gates = call.op.lstm.gates;
  std::swap(gates[LOCKSTEP_FORGET_GATE].peephole, gates[LOCKSTEP_OUTPUT_GATE].peephole);
  call.Run();
}

// One loop runs over x and h together, and takes the zero point of h from both.
void LstmFusedProducts(Call& call) {
  call.op.sequence.x.zero_point = call.op.sequence.h.zero_point;
  call.Run();
}

constexpr FastPath kPaths[] = {
    {"add-equal-scales", "add int8 a=4x16 scales=equal zeros=mixed",
     [](const lockstep_op& op) {
       return op.add.a.scale == op.add.b.scale && Elementwise(op.add) && op.add.y.count >= 32;
     },
     AddEqualScales},
    {"add-channel-vector", "add int8 a=3x96 b=96",
     [](const lockstep_op& op) {
       const lockstep_add& add = op.add;
       return IsRow(add.b, add.y) && add.y.count > add.b.count && add.b.count > 64 &&
              add.b.count % 16 == 0;
     },
     AddChannelVector},
    {"add-scalar", "add uint8 a=scalar b=8x16 zeros=mixed",
     [](const lockstep_op& op) {
       return std::min(op.add.a.count, op.add.b.count) == 1 && op.add.y.count >= 64;
     },
     AddScalar},
    {"add-overlapped-tail", "add int16 a=3x50 in_place=a",
     [](const lockstep_op& op) { return Elementwise(op.add) && op.add.y.count >= 128; },
     AddOverlappedTail},
    {"add-per-image", "add float32 a=2x3x3x8 b=2x1x1x8",
     [](const lockstep_op& op) {
       const lockstep_add& add = op.add;
       return add.a.rank == 4 && add.b.rank == 4 && add.a.count == add.y.count &&
              add.b.shape[1] == 1 && add.b.shape[2] == 1 && add.b.shape[3] % 4 == 0;
     },
     AddPerImage},
    {"add-double-buffered", "add int8 a=1x14x14x64",
     [](const lockstep_op& op) { return Elementwise(op.add) && op.add.y.count > kL1Bytes / 3; },
     AddDoubleBuffered},
    {"add-outer", "add int16 a=6x1 b=1x16",
     [](const lockstep_op& op) {
       const lockstep_add& add = op.add;
       return IsColumn(add.a, add.y) && IsRow(add.b, add.y) && add.a.count >= 4 && add.b.count >= 8;
     },
     AddOuter},
    {"sub-reversed", "sub float32 a=16 b=4x16 act=relu",
     [](const lockstep_op& op) {
       const lockstep_add& add = op.add;
       return IsRow(add.a, add.y) && add.a.count % 8 == 0 && add.y.count / add.a.count >= 2;
     },
     SubReversed},
    {"mul-row-factor", "mul int8 a=12x32 b=12x1 zeros=low",
     [](const lockstep_op& op) {
       const lockstep_add& add = op.add;
       return IsColumn(add.b, add.y) && add.b.count > 1 && Width(add.y) >= 32;
     },
     MulRowFactor},
    {"mul-shift", "mul int16 a=4x16 scales=pot",
     [](const lockstep_op& op) {
       return IsShift(op) && Elementwise(op.add) && op.add.y.count % 8 == 0 &&
              op.activation == LOCKSTEP_NONE;
     },
     MulShift},
    {"fc-split-depth", "fc float b=2 i=512 c=160 act=relu",
     [](const lockstep_op& op) {
       return op.dense.w.count > kL2Bytes / 4 && op.dense.inputs >= 256;
     },
     FcSplitDepth},
    {"fc-half-tile", "fc float b=4 i=9 c=20",
     [](const lockstep_op& op) {
       return op.dense.rows >= 4 && op.dense.outputs > 8 && op.dense.outputs % 8 == 4;
     },
     FcHalfTile},
    {"fc-hybrid-tile", "fc hybrid-sym b=2 i=32 c=8 per_channel",
     [](const lockstep_op& op) {
       return op.dense.rows >= 2 && op.dense.inputs % 16 == 0 && op.dense.outputs % 4 == 0;
     },
     FcHybridTile},
    {"fc-folded-offset", "fc int8 b=1 i=64 c=16 no_bias zeros=low",
     [](const lockstep_op& op) {
       const lockstep_dense& dense = op.dense;
       return dense.rows == 1 && dense.w.constant && dense.inputs % 32 == 0 && dense.outputs >= 16;
     },
     FcFoldedOffset},
    {"fc-row-pairs", "fc int8 b=2 i=43 c=8",
     [](const lockstep_op& op) {
       const lockstep_dense& dense = op.dense;
       return dense.rows % 2 == 0 && dense.inputs > 32 && dense.inputs % 4 == 3 &&
              dense.outputs % 2 == 0;
     },
     FcRowPairs},
    {"fc-byte-planes", "fc 16x8 b=1 i=64 c=128",
     [](const lockstep_op& op) {
       const lockstep_dense& dense = op.dense;
       return dense.sum_bits == 64 && dense.inputs >= 64 && dense.inputs % 8 == 0 &&
              dense.outputs >= dense.inputs;
     },
     FcBytePlanes},
    {"quantize-packed", "quantize int8 a=1x8x8x3 zeros=low",
     [](const lockstep_op& op) {
       const lockstep_tensor& a = op.unary.a;
       return a.type == LOCKSTEP_FLOAT32 && op.channels.count == 0 && Width(a) == 3 &&
              a.count >= 48;
     },
     QuantizePacked},
    {"lstm-local-cell", "lstm int8 b=1 t=4 i=8 c=16 calls=run*3",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.batch == 1 && s.steps >= 4 && s.cells % 16 == 0 && s.cells <= 128;
     },
     LstmLocalCell},
    {"lstm-packed-peepholes", "lstm float b=2 t=3 i=8 c=32 peephole",
     [](const lockstep_op& op) {
       return op.lstm.gates[LOCKSTEP_FORGET_GATE].peephole.present && !op.lstm.cifg &&
              op.sequence.cells >= 32 && op.sequence.cells % 8 == 0;
     },
     LstmPackedPeepholes},
    {"lstm-fused-products", "lstm int8 b=2 t=3 i=16 c=16 zeros=mixed",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.inputs == s.outputs && s.inputs >= 16 && s.inputs % 4 == 0;
     },
     LstmFusedProducts},
};

}  // namespace

std::span<const FastPath> MixedPaths() { return kPaths; }

}  // namespace fast_paths
