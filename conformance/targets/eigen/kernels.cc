// One file, because each that includes Eigen is slow to compile.
#include "conformance/targets/eigen/kernels.h"

#include <Eigen/Core>
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <functional>
#include <span>

#include "models/ops/view.h"

namespace lockstep::eigen {
namespace {

using Eigen::Index;
using Vector = Eigen::Map<Eigen::ArrayXf>;
using Weights = Eigen::Map<Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
// Each column is one row of x, h or y.
using Columns = Eigen::Map<Eigen::MatrixXf, Eigen::Unaligned, Eigen::OuterStride<>>;

float* Data(const lockstep_tensor& tensor) { return static_cast<float*>(tensor.data); }
Vector VectorOf(const lockstep_tensor& tensor) { return {Data(tensor), tensor.count}; }
Columns Dense(float* data, Index height, Index count) { return {data, height, count, height}; }

struct Bounds {
  float low, high;
};

Bounds BoundsOf(lockstep_activation activation, float widest) {
  switch (activation) {
    case LOCKSTEP_RELU:
      return {0, widest};
    case LOCKSTEP_RELU_N1_TO_1:
      return {-1, 1};
    case LOCKSTEP_RELU6:
      return {0, 6};
    default:
      return {-widest, widest};
  }
}

// A run of output elements over which each input either advances (stride > 0) or stays.
struct Axis {
  Index size, a_stride, b_stride, y_stride;
};

// Innermost first, with neighbours that broadcast alike merged.
std::span<Axis> MergeAxes(const lockstep_add& add, std::span<Axis> axes) {
  size_t count = 0;
  Index a_stride = 1, b_stride = 1, y_stride = 1;
  for (int back = 1; back <= add.y.rank; ++back) {
    const Index size = add.y.shape[add.y.rank - back];
    if (size == 1) continue;
    const bool a_moves = back <= add.a.rank && add.a.shape[add.a.rank - back] != 1;
    const bool b_moves = back <= add.b.rank && add.b.shape[add.b.rank - back] != 1;
    if (count > 0 && a_moves == (axes[count - 1].a_stride > 0) &&
        b_moves == (axes[count - 1].b_stride > 0)) {
      axes[count - 1].size *= size;
    } else {
      axes[count++] = {size, a_moves ? a_stride : 0, b_moves ? b_stride : 0, y_stride};
    }
    a_stride *= a_moves ? size : 1;
    b_stride *= b_moves ? size : 1;
    y_stride *= size;
  }
  if (count == 0) axes[count++] = {1, 1, 1, 1};
  return axes.first(count);
}

template <typename Combine>
void CombineOver(std::span<const Axis> axes, float* a, float* b, float* y, Bounds bounds,
                 Combine combine) {
  const auto [size, a_stride, b_stride, y_stride] = axes.back();
  if (axes.size() > 1) {
    for (Index i = 0; i < size; ++i) {
      CombineOver(axes.first(axes.size() - 1), a + i * a_stride, b + i * b_stride, y + i * y_stride,
                  bounds, combine);
    }
  } else if (a_stride == b_stride) {
    Vector(y, size) = combine(Vector(a, size), Vector(b, size)).max(bounds.low).min(bounds.high);
  } else if (a_stride == 0) {
    Vector(y, size) = combine(*a, Vector(b, size)).max(bounds.low).min(bounds.high);
  } else {
    Vector(y, size) = combine(Vector(a, size), *b).max(bounds.low).min(bounds.high);
  }
}

template <typename Combine>
void Binary(const lockstep_op& op) {
  if (op.add.y.count == 0) return;
  Axis axes[LOCKSTEP_MAX_RANK];
  CombineOver(MergeAxes(op.add, axes), Data(op.add.a), Data(op.add.b), Data(op.add.y),
              BoundsOf(op.activation, FLT_MAX), Combine());
}

// Eigen's min and max return their first operand for NaN, which here becomes the lower bound.
void Clamp(Vector v, Bounds bounds) {
  v = Eigen::ArrayXf::Constant(v.size(), bounds.low).max(v.min(bounds.high));
}

void Clip(const Vector& v, float limit) {
  if (limit > 0) Clamp(v, {-limit, limit});
}

void Activate(lockstep_activation activation, Vector v) {
  if (activation == LOCKSTEP_TANH) {
    v = v.tanh();
  } else if (activation == LOCKSTEP_SIGN_BIT) {
    for (float& value : v) value = std::signbit(value);
  } else if (activation != LOCKSTEP_NONE) {
    Clamp(v, BoundsOf(activation, INFINITY));
  }
}

void MultiplyAdd(const Weights& weights, const Columns& values, Columns sums) {
  sums.noalias() += weights * values;
}

void FullyConnected(const lockstep_op& op) {
  const lockstep_dense& dense = op.dense;
  if (dense.rows == 0) return;
  Columns y = Dense(Data(dense.y), dense.outputs, dense.rows);
  y.setZero();
  MultiplyAdd({Data(dense.w), dense.outputs, dense.inputs},
              Dense(Data(dense.x), dense.inputs, dense.rows), y);
  if (dense.bias.present) y.colwise() += VectorOf(dense.bias).matrix();
  Activate(op.activation, VectorOf(dense.y));
}

using Kernel = void (*)(const lockstep_op&);

// Of the operators without a state; or null.
Kernel KernelOf(lockstep_mode mode) {
  switch (mode) {
    case LOCKSTEP_ADD_FLOAT32:
      return Binary<std::plus<>>;
    case LOCKSTEP_SUB_FLOAT32:
      return Binary<std::minus<>>;
    case LOCKSTEP_MUL_FLOAT32:
      return Binary<std::multiplies<>>;
    case LOCKSTEP_LOGISTIC_FLOAT32:
      return [](const lockstep_op& op) { VectorOf(op.unary.y) = VectorOf(op.unary.a).logistic(); };
    case LOCKSTEP_TANH_FLOAT32:
      return [](const lockstep_op& op) { VectorOf(op.unary.y) = VectorOf(op.unary.a).tanh(); };
    case LOCKSTEP_FC_FLOAT:
      return FullyConnected;
    default:
      return nullptr;
  }
}

std::span<const lockstep_gate> GatesOf(const lockstep_op& op) {
  if (op.mode == LOCKSTEP_RNN_FLOAT) return {&op.rnn, 1};
  if (op.mode == LOCKSTEP_LSTM_FLOAT) return std::span(op.lstm.gates).subspan(op.lstm.cifg);
  return {};
}

// The gates' matrices are stacked in persistent memory, so that one product serves them all.
class Sequence {
 public:
  Sequence(const lockstep_op& op, void* persistent)
      : op_(op),
        sequence_(op.sequence),
        gates_(GatesOf(op)),
        cells_(sequence_.cells),
        height_(cells_ * std::ssize(gates_)),
        stacked_(static_cast<float*>(persistent)) {}

  lockstep_sizes Sizes() const {
    const size_t width = sequence_.inputs + (HasDiagonal() ? 0 : sequence_.outputs);
    return {height_ * width * sizeof(float),
            (height_ * Rows() + cells_ * sequence_.batch) * sizeof(float)};
  }

  // Stacks either the constant matrices or the others.
  void Stack(bool constants) const {
    for (size_t g = 0; g < gates_.size(); ++g) {
      const lockstep_gate& gate = gates_[g];
      if (gate.w.constant == constants) {
        std::copy_n(Data(gate.w), gate.w.count, W().data() + g * gate.w.count);
      }
      if (gate.r.constant == constants && !HasDiagonal()) {
        std::copy_n(Data(gate.r), gate.r.count, R().data() + g * gate.r.count);
      }
    }
  }

  void Run(float* scratch) const {
    if (Rows() == 0) return;
    Columns all_sums = Dense(scratch, height_, Rows());
    all_sums.setZero();
    MultiplyAdd(W(), Dense(Data(sequence_.x), sequence_.inputs, Rows()), all_sums);
    const Columns h = Dense(Data(sequence_.h), sequence_.outputs, sequence_.batch);
    for (int step = 0; step < sequence_.steps; ++step) {
      const Columns sums = OfStep(scratch, height_, step);
      AddRecurrence(h, sums);
      if (op_.mode == LOCKSTEP_RNN_FLOAT) {
        FinishRnnStep(sums, h);
      } else if (op_.mode == LOCKSTEP_LSTM_FLOAT) {
        FinishLstmStep(sums, Dense(scratch + all_sums.size(), cells_, sequence_.batch), h);
      }
      OfStep(Data(sequence_.y), sequence_.outputs, step) = h;
    }
  }

 private:
  Index Rows() const { return Index{sequence_.batch} * sequence_.steps; }
  bool HasDiagonal() const { return std::ranges::any_of(gates_, IsDiagonal); }
  Weights W() const { return {stacked_, height_, sequence_.inputs}; }
  Weights R() const { return {stacked_ + W().size(), height_, sequence_.outputs}; }

  Columns OfStep(float* data, Index height, int step) const {
    return {data + RowIndex(sequence_, 0, step) * height, height, sequence_.batch,
            RowIndex(sequence_, 1, 0) * height};
  }

  // Part `part` of a column, in lengths of `cells_`.
  Vector Cells(Columns columns, Index column, Index part = 0) const {
    return {&columns(part * cells_, column), cells_};
  }

  void AddRecurrence(const Columns& h, Columns sums) const {
    if (!HasDiagonal()) return MultiplyAdd(R(), h, sums);
    for (Index g = 0; g < std::ssize(gates_); ++g) {
      const lockstep_tensor& r = gates_[g].r;
      if (IsDiagonal(gates_[g])) {
        for (Index b = 0; b < h.cols(); ++b) Cells(sums, b, g) += VectorOf(r) * Cells(h, b);
      } else {
        MultiplyAdd({Data(r), cells_, h.rows()}, h,
                    {&sums(g * cells_, 0), cells_, h.cols(), sums.outerStride()});
      }
    }
  }

  void FinishRnnStep(const Columns& sums, const Columns& h) const {
    for (Index b = 0; b < h.cols(); ++b) Cells(h, b) = Cells(sums, b) + VectorOf(op_.rnn.bias);
    Activate(op_.activation, VectorOf(sequence_.h));
  }

  // Turns one gate's sums, in place, into its values.
  Vector Gate(int index, const Columns& sums, Index b, const Vector& c) const {
    const lockstep_gate& gate = op_.lstm.gates[index];
    Vector v = Cells(sums, b, index - op_.lstm.cifg);
    if (gate.peephole.present) v += VectorOf(gate.peephole) * c;
    if (gate.norm.present) {
      v -= v.mean();
      v *= VectorOf(gate.norm) * (1 / std::sqrt(v.square().mean() + 1e-8f));
    }
    v += VectorOf(gate.bias);
    if (index == LOCKSTEP_CELL_GATE) {
      Activate(op_.activation, v);
    } else {
      v = v.logistic();
    }
    return v;
  }

  void FinishLstmStep(const Columns& sums, const Columns& unprojected, Columns h) const {
    const lockstep_lstm& lstm = op_.lstm;
    for (Index b = 0; b < h.cols(); ++b) {
      Vector c(Data(lstm.c) + b * cells_, cells_);
      const Vector f = Gate(LOCKSTEP_FORGET_GATE, sums, b, c);
      const Vector g = Gate(LOCKSTEP_CELL_GATE, sums, b, c);
      if (lstm.cifg) {
        c = f * c + (1 - f) * g;
      } else {
        c = f * c + Gate(LOCKSTEP_INPUT_GATE, sums, b, c) * g;
      }
      Clip(c, lstm.cell_clip);
      Vector m = Cells(lstm.projection.present ? unprojected : h, b);
      m = c;
      Activate(op_.activation, m);
      m *= Gate(LOCKSTEP_OUTPUT_GATE, sums, b, c);
    }
    if (!lstm.projection.present) return;
    if (lstm.projection_bias.present) {
      h.colwise() = VectorOf(lstm.projection_bias).matrix();
    } else {
      h.setZero();
    }
    MultiplyAdd({Data(lstm.projection), h.rows(), cells_}, unprojected, h);
    Clip(VectorOf(sequence_.h), lstm.proj_clip);
  }

  const lockstep_op& op_;
  const lockstep_sequence& sequence_;
  const std::span<const lockstep_gate> gates_;
  const Index cells_, height_;
  float* const stacked_;
};

bool IsSequence(const lockstep_op& op) { return !GatesOf(op).empty(); }

}  // namespace

lockstep_status Query(const lockstep_op* op, lockstep_sizes* sizes) {
  *sizes = IsSequence(*op) ? Sequence(*op, nullptr).Sizes() : lockstep_sizes{};
  return IsSequence(*op) || KernelOf(op->mode) ? LOCKSTEP_OK : LOCKSTEP_UNSUPPORTED;
}

lockstep_status Prepare(const lockstep_op* op, void* persistent) {
  if (IsSequence(*op)) Sequence(*op, persistent).Stack(/*constants=*/true);
  return LOCKSTEP_OK;
}

lockstep_status Invoke(const lockstep_op* op, void* persistent, void* scratch,
                       const char** /*path*/) {
  if (IsSequence(*op)) {
    const Sequence sequence(*op, persistent);
    sequence.Stack(/*constants=*/false);
    sequence.Run(static_cast<float*>(scratch));
  } else if (const Kernel kernel = KernelOf(op->mode)) {
    kernel(*op);
  }
  return LOCKSTEP_OK;
}

}  // namespace lockstep::eigen
