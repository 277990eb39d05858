// Float and hybrid RNN.
#include "optimized/activation.h"
#include "optimized/kernel.h"
#include "optimized/matrix.h"
#include "optimized/sequence.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

template <typename Matrix>
class RnnKernel {
 public:
  RnnKernel(const lockstep_op& op, Memory& memory)
      : op_(op),
        s_(op.sequence),
        width_(RoundUp(s_.cells, kPanel)),
        w_(InputShape(op, 1), memory),
        r_(RecurrentShape(op, 1), memory),
        bias_(memory.persistent.Take<float>(width_)),
        input_sums_(TakeRows<float>(memory.scratch, ChunkRows(s_), width_)),
        sums_(TakeRows<float>(memory.scratch, BatchRows(s_), width_)),
        h_(s_, s_.cells, memory) {}

  void Pack() {
    w_.Pack(0, op_.rnn.w);
    r_.Pack(0, op_.rnn.r);
    CopyPadded(op_.rnn.bias, bias_, width_);
  }

  const char* Run() {
    ForEachBlock(s_, [&](int first, int count) {
      RunSteps(
          s_, first, count, h_,
          [&](const float* const* x, int rows) { w_.Multiply(x, rows, {bias_, 0}, input_sums_); },
          [&](int offset) { Step(offset, count); });
    });
    return SequencePath(s_);
  }

 private:
  void Step(int offset, int count) {
    r_.Multiply(h_.pointers(), count, input_sums_.From(offset), sums_);
    WithActivation(op_.activation, [&](auto activation) {
      for (int r = 0; r < count; ++r) MapRow(sums_[r], s_.cells, h_[r], activation);
    });
  }

  const lockstep_op& op_;
  const lockstep_sequence& s_;
  int width_;
  Matrix w_, r_;
  float* bias_;
  Rows<float> input_sums_, sums_;
  BlockRows<float> h_;
};

}  // namespace

void Rnn(Request& request) {
  if (!IsHybrid(request.op.mode)) return Perform<RnnKernel<FloatMatrix>>(request);
  Perform<RnnKernel<HybridMatrix>>(request);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
