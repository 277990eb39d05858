// Float and hybrid LSTM. Each option and each activation is one pass over a gate's sums while they
// are in cache. Short passes overlap better than one that holds every gate's chain of latencies.
#include "optimized/activation.h"
#include "optimized/gates.h"
#include "optimized/input_product.h"
#include "optimized/matrix.h"
#include "optimized/recurrence.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

constexpr auto kSigmoid = [](F32 x) { return Sigmoid(x); };

float ClipBound(float clip) { return clip > 0 ? clip : kInfinity; }

bool HasOptions(const lockstep_gate& gate) {
  return IsDiagonal(gate) || gate.peephole.present || gate.norm.present;
}

// sum = start + a * b, lane by lane.
void AddProducts(const float* start, const float* a, const float* b, int count, float* sum) {
  for (int j = 0; j < count; j += kLanes) {
    Store(sum + j, MulAdd(Load(a + j), Load(b + j), Load(start + j)));
  }
}

// The padding of `values`, `weights` and `bias` is zero, and stays so.
void LayerNorm(float* values, const float* weights, const float* bias, int count) {
  F32 sum{};
  for (int j = 0; j < count; j += kLanes) sum += Load(values + j);
  const float mean = SumOfLanes(sum) / static_cast<float>(count);
  F32 squares{};
  for (int j = 0; j < count; j += kLanes) {
    const auto deviation = As<F32>(As<I8>(Load(values + j) - mean) & FirstBytes(4 * (count - j)));
    squares = MulAdd(deviation, deviation, squares);
    Store(values + j, deviation);
  }
  const float inverse =
      1 / __builtin_sqrtf(SumOfLanes(squares) / static_cast<float>(count) + 1e-8f);
  for (int j = 0; j < count; j += kLanes) {
    Store(values + j, MulAdd(Load(values + j) * inverse, Load(weights + j), Load(bias + j)));
  }
}

// Hybrid peephole weights are 8-bit.
void PackPeephole(const lockstep_tensor& weights, float* to, int padded) {
  if (weights.type == LOCKSTEP_FLOAT32) return CopyPadded(weights, to, padded);
  CopyPadded({}, to, padded);
  const auto* codes = static_cast<const int8_t*>(weights.data);
  for (int j = 0; j < weights.count; ++j) to[j] = weights.scale * static_cast<float>(codes[j]);
}

template <typename Matrix>
class LstmKernel : public Recurrence<float> {
 public:
  LstmKernel(const lockstep_op& op, Memory& memory)
      : Recurrence(op, memory),
        layout_(op),
        has_options_(std::ranges::any_of(lstm_.gates, HasOptions)),
        inputs_(op, layout_.count, SumStride(), memory),
        r_(RecurrentShape(op, layout_.dense), memory),
        projection_(ProjectionShape(op), memory),
        vectors_(TakeRows<float>(memory.persistent, kVectorKinds, layout_.RowWidth())),
        projection_bias_(memory.persistent.Take<float>(RoundUp(s_.outputs, kPanel))),
        sums_(TakeRows<float>(memory.scratch, BatchRows(s_), SumStride())) {}

  void Pack() {
    CopyPadded({}, vectors_[kStart], layout_.RowWidth());
    for (int g = layout_.first; g < kGates; ++g) {
      const lockstep_gate& gate = lstm_.gates[g];
      inputs_.Pack(layout_.block[g], gate.w, op_.direction.aux_w[g]);
      if (IsDiagonal(gate)) {
        CopyPadded(gate.r, Of(kDiagonal, g), layout_.width);
      } else {
        r_.Pack(layout_.block[g], gate.r);
      }
      CopyPadded(gate.bias, Of(gate.norm.present ? kNormBias : kStart, g), layout_.width);
      CopyPadded(gate.norm, Of(kNorm, g), layout_.width);
      PackPeephole(gate.peephole, Of(kPeephole, g), layout_.width);
    }
    if (lstm_.projection.present) {
      projection_.Pack(0, lstm_.projection);
      CopyPadded(lstm_.projection_bias, projection_bias_, RoundUp(s_.outputs, kPanel));
    }
  }

  void MultiplyInputs(const Chunk& chunk) { inputs_.Multiply(chunk, vectors_[kStart]); }
  void MultiplyState(int offset, int count) {
    if (layout_.dense > 0) r_.Multiply(h_.pointers(), count, inputs_.From(offset), sums_);
  }

  void UpdateCells(int offset, int count) {
    WithActivation(op_.activation, [&](auto activation) {
      for (int r = 0; r < count; ++r) {
        if (!lstm_.cifg) Gate(kInput, offset, r, kSigmoid);
        Gate(kForget, offset, r, kSigmoid);
        Gate(kCell, offset, r, activation);
        UpdateCell(sums_[r], c_[r]);
      }
    });
  }

  void UpdateOutputs(int offset, int count) {
    const bool projected = lstm_.projection.present;
    WithActivation(op_.activation, [&](auto activation) {
      for (int r = 0; r < count; ++r) {
        Gate(kOutput, offset, r, kSigmoid);
        Output(sums_[r], c_[r], projected ? m_[r] : h_[r], activation);
      }
    });
    if (projected) Project(count);
  }

 private:
  // The parameters with one value per cell and gate.
  enum VectorKind : uint8_t { kStart, kDiagonal, kPeephole, kNorm, kNormBias, kVectorKinds };

  float* Of(VectorKind kind, int gate) const { return vectors_[kind] + layout_.Offset(gate); }

  // The extra panel keeps rows whose width is a power of two out of each other's cache sets.
  size_t SumStride() const { return layout_.RowWidth() + kPanel; }

  template <typename Activate>
  void Gate(int g, int offset, int row, Activate activation) {
    if (has_options_) ApplyOptions(g, row, inputs_.From(offset)[row]);
    float* sum = sums_[row] + layout_.Offset(g);
    MapRow(sum, s_.cells, sum, activation);
  }

  // Those that come between the matrix products and the activation.
  void ApplyOptions(int g, int row, const float* inputs) {
    const lockstep_gate& gate = lstm_.gates[g];
    const int offset = layout_.Offset(g);
    float* sum = sums_[row] + offset;
    if (IsDiagonal(gate)) AddProducts(inputs + offset, Of(kDiagonal, g), h_[row], s_.cells, sum);
    if (gate.peephole.present) AddProducts(sum, Of(kPeephole, g), c_[row], s_.cells, sum);
    if (gate.norm.present) LayerNorm(sum, Of(kNorm, g), Of(kNormBias, g), s_.cells);
  }

  void UpdateCell(const float* gates, float* c) const {
    const float* input = gates + layout_.Offset(kInput);
    const float* forget = gates + layout_.Offset(kForget);
    const float* update = gates + layout_.Offset(kCell);
    const float bound = ClipBound(lstm_.cell_clip);
    const bool coupled = lstm_.cifg;
    for (int j = 0, cells = s_.cells; j < cells; j += kLanes) {
      const F32 f = Load(forget + j);
      const F32 i = coupled ? 1.0f - f : Load(input + j);
      Store(c + j, Clamp(MulAdd(i, Load(update + j), f * Load(c + j)), -bound, bound));
    }
  }

  template <typename Activate>
  void Output(const float* gates, const float* c, float* m, Activate activation) const {
    const float* output = gates + layout_.Offset(kOutput);
    for (int j = 0, cells = s_.cells; j < cells; j += kLanes) {
      Store(m + j, Load(output + j) * activation(Load(c + j)));
    }
  }

  void Project(int count) {
    projection_.Multiply(m_.pointers(), count, {projection_bias_, 0}, h_.rows());
    const float bound = ClipBound(lstm_.proj_clip);
    for (int r = 0; r < count; ++r) {
      float* h = h_[r];
      for (int j = 0; j < s_.outputs; j += kLanes) Store(h + j, Clamp(Load(h + j), -bound, bound));
    }
  }

  GateLayout layout_;
  bool has_options_;
  InputProduct<Matrix> inputs_;
  Matrix r_, projection_;
  Rows<float> vectors_;
  float* projection_bias_;
  Rows<float> sums_;
};

}  // namespace

void FloatLstm(Request& request) {
  if (!IsHybrid(request.op.mode)) return PerformSequence<LstmKernel<FloatMatrix>>(request);
  PerformSequence<LstmKernel<HybridMatrix>>(request);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
