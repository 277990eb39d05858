// Float and hybrid RNN.
#include "optimized/activation.h"
#include "optimized/input_product.h"
#include "optimized/kernel.h"
#include "optimized/matrix.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

template <typename Matrix>
class RnnKernel {
 public:
  RnnKernel(const lockstep_op& op, Memory& memory)
      : op_(op),
        s_(op.sequence),
        width_(RoundUp(s_.cells, kPanel)),
        inputs_(op, 1, width_, memory),
        r_(RecurrentShape(op, 1), memory),
        bias_(memory.persistent.Take<float>(width_)),
        sums_(TakeRows<float>(memory.scratch, BatchRows(s_), width_)),
        h_(s_, s_.cells, memory) {}

  void Pack() {
    inputs_.Pack(0, op_.rnn.w, op_.direction.aux_w[0]);
    r_.Pack(0, op_.rnn.r);
    CopyPadded(op_.rnn.bias, bias_, width_);
  }

  const char* Run() {
    ForEachBlock(s_, [&](int first, int count) {
      RunSteps(
          op_, first, count, h_, [&](const Chunk& chunk) { inputs_.Multiply(chunk, bias_); },
          [&](int offset) { Step(offset, count); });
    });
    return SequencePath(s_);
  }

 private:
  void Step(int offset, int count) {
    r_.Multiply(h_.pointers(), count, inputs_.From(offset), sums_);
    WithActivation(op_.activation, [&](auto activation) {
      for (int r = 0; r < count; ++r) MapRow(sums_[r], s_.cells, h_[r], activation);
    });
  }

  const lockstep_op& op_;
  const lockstep_sequence& s_;
  int width_;
  InputProduct<Matrix> inputs_;
  Matrix r_;
  float* bias_;
  Rows<float> sums_;
  BlockRows<float> h_;
};

}  // namespace

void Rnn(Request& request) {
  if (!IsHybrid(request.op.mode)) return Perform<RnnKernel<FloatMatrix>>(request);
  Perform<RnnKernel<HybridMatrix>>(request);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
