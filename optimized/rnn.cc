// Float and hybrid RNN.
#include "optimized/activation.h"
#include "optimized/input_product.h"
#include "optimized/matrix.h"
#include "optimized/recurrence.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

template <typename Matrix>
class RnnKernel : public Recurrence<float> {
 public:
  RnnKernel(const lockstep_op& op, Memory& memory)
      : Recurrence(op, memory),
        width_(RoundUp(s_.cells, kPanel)),
        inputs_(op, 1, width_, memory),
        r_(RecurrentShape(op, 1), memory),
        bias_(memory.persistent.Take<float>(width_)),
        sums_(TakeRows<float>(memory.scratch, BatchRows(s_), width_)) {}

  void Pack() {
    inputs_.Pack(0, op_.rnn.w, op_.direction.aux_w[0]);
    r_.Pack(0, op_.rnn.r);
    CopyPadded(op_.rnn.bias, bias_, width_);
  }

  void MultiplyInputs(const Chunk& chunk) { inputs_.Multiply(chunk, bias_); }
  void MultiplyState(int offset, int count) {
    r_.Multiply(h_.pointers(), count, inputs_.From(offset), sums_);
  }
  void UpdateOutputs(int /*offset*/, int count) {
    WithActivation(op_.activation, [&](auto activation) {
      for (int r = 0; r < count; ++r) MapRow(sums_[r], s_.cells, h_[r], activation);
    });
  }

 private:
  int width_;
  InputProduct<Matrix> inputs_;
  Matrix r_;
  float* bias_;
  Rows<float> sums_;
};

}  // namespace

void Rnn(Request& request) {
  if (!IsHybrid(request.op.mode)) return PerformSequence<RnnKernel<FloatMatrix>>(request);
  PerformSequence<RnnKernel<HybridMatrix>>(request);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
