// Wrong fast paths for the fused sequence operators.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "tools/e2e/fast_paths/fast_path.h"

namespace fast_paths {
namespace {

constexpr int64_t kL2Bytes = 256 * 1024;
constexpr int kChunkSteps = 16;

// The index of a batch row's step among the rows of x and y.
size_t RowIndex(const lockstep_sequence& s, int row, int step) {
  return s.time_major ? step * s.batch + row : row * s.steps + step;
}

// One row of a tensor whose rows have `width` elements.
template <typename T>
std::span<T> Row(const lockstep_tensor& tensor, size_t index, int width) {
  return Call::Values<T>(tensor).subspan(index * width, width);
}

// Narrows a float tensor to one of its rows.
void KeepRow(lockstep_tensor& tensor, size_t index, int width) {
  tensor.data = Row<float>(tensor, index, width).data();
  tensor.count = width;
  std::fill_n(tensor.shape, tensor.rank, 1);
  tensor.shape[tensor.rank - 1] = width;
}

// Hands `body` a call for each step of each batch row of a float or hybrid operator.
template <typename Body>
void ForEachStep(const Call& call, Body body) {
  const lockstep_sequence& s = call.op.sequence;
  for (int row = 0; row < s.batch; ++row) {
    for (int step = 0; step < s.steps; ++step) {
      Call part(call.op);
      lockstep_sequence& one = part.op.sequence;
      one.batch = one.steps = 1;
      KeepRow(one.x, RowIndex(s, row, step), s.inputs);
      KeepRow(one.y, RowIndex(s, row, step), s.outputs);
      KeepRow(one.h, row, s.outputs);
      if (part.op.lstm.c.present) KeepRow(part.op.lstm.c, row, s.cells);
      body(part);
    }
  }
}

// Leaves out the columns of a matrix from `first` on.
template <typename T>
void DropColumns(Call& call, lockstep_tensor& matrix, int first) {
  if (matrix.rank != 2) return;
  const size_t width = matrix.shape[1];
  const std::span<T> values = call.Copy<T>(matrix);
  for (size_t k = 0; k < values.size(); ++k) {
    if (static_cast<int>(k % width) >= first) values[k] = 0;
  }
}

// The first panel of R stores its results in h, which the second panel has yet to read.
void TwoPanels(Call& call) {
  ForEachStep(call, [](Call& step) {
    const std::span h = Call::Values<float>(step.op.sequence.h);
    const std::span y = Call::Values<float>(step.op.sequence.y);
    const size_t half = h.size() / 2;
    std::vector<float> mixed(h.begin(), h.end());
    step.Run();
    std::copy_n(h.begin(), half, mixed.begin());
    std::ranges::copy(mixed, h.begin());
    step.Run();
    std::copy_n(mixed.begin(), half, h.begin());
    std::ranges::copy(h, y.begin());
  });
}

// The state lives in registers, and is never stored back.
void StateInRegisters(Call& call) {
  call.Copy<float>(call.op.sequence.h);
  call.Run();
}

// The fused epilogue has only a lower bound, so RELU6 becomes RELU.
void FewFeatures(Call& call) {
  if (call.op.activation == LOCKSTEP_RELU6) call.op.activation = LOCKSTEP_RELU;
  call.Run();
}

// W and R are packed as one matrix, which keeps only W's scale.
void StackedWeights(Call& call) {
  call.op.rnn.r.scale = call.op.rnn.w.scale;
  call.Run();
}

// PSIGNB moves x's sign onto the weight, but cannot negate -128.
void SignTransfer(Call& call) {
  ForEachStep(call, [](Call& step) {
    const std::span x = Call::Values<float>(step.op.sequence.x);
    const std::span w = step.Copy<int8_t>(step.op.rnn.w);
    for (size_t k = 0; k < w.size(); ++k) {
      if (w[k] == -128 && x[k % x.size()] < 0) w[k] = 127;
    }
    step.Run();
  });
}

// The correction for h's zero point takes the row sums of W, not those of R.
void SharedRowSums(Call& call) {
  ForEachStep(call, [](Call& step) {
    const lockstep_sequence& s = step.op.sequence;
    lockstep_gate& rnn = step.op.rnn;
    const auto [min, max] = std::ranges::minmax(Call::Values<float>(s.h));
    const double low = std::min(min, 0.0f);
    const double scale = (std::max(max, 0.0f) - low) / 255;
    const double zero = scale > 0 ? std::round(-128 - low / scale) : 0;
    const std::span bias = step.Copy<float>(rnn.bias);
    for (int j = 0; j < s.cells; ++j) {
      const std::span w = Row<int8_t>(rnn.w, j, s.inputs);
      const std::span r = Row<int8_t>(rnn.r, j, s.cells);
      const int gap =
          std::accumulate(r.begin(), r.end(), 0) - std::accumulate(w.begin(), w.end(), 0);
      bias[j] += gap * zero * scale * rnn.r.scale;
    }
    step.Run();
  });
}

// The test for a row of zeros looks only at the maximum, and so skips negative rows too.
void SkipSilentRows(Call& call) {
  const int width = call.op.sequence.inputs;
  const std::span x = call.Copy<float>(call.op.sequence.x);
  for (size_t at = 0; at < x.size(); at += width) {
    const std::span row = x.subspan(at, width);
    if (std::ranges::max(row) <= 0) std::ranges::fill(row, 0.0f);
  }
  call.Run();
}

// The recurrent product runs over `cells` columns, though R has `outputs`.
void WideProjection(Call& call) {
  for (lockstep_gate& gate : call.op.lstm.gates) {
    DropColumns<float>(call, gate.r, call.op.sequence.cells);
  }
  call.Run();
}

// The cell is clipped only as it is stored, after the output has read it.
void FusedCellUpdate(Call& call) {
  ForEachStep(call, [](Call& step) {
    const float clip = std::exchange(step.op.lstm.cell_clip, 0.0f);
    step.Run();
    if (clip <= 0) return;
    for (float& c : Call::Values<float>(step.op.lstm.c)) c = std::clamp(c, -clip, clip);
  });
}

// After the tiles of four rows, the tail of two does not advance x for the tail of one.
void ThreeRowTail(Call& call) {
  lockstep_sequence& s = call.op.sequence;
  call.Copy<float>(s.x);
  for (int step = 0; step < s.steps; ++step) {
    std::ranges::copy(Row<float>(s.x, RowIndex(s, s.batch - 3, step), s.inputs),
                      Row<float>(s.x, RowIndex(s, s.batch - 1, step), s.inputs).begin());
  }
  call.Run();
}

// The bottleneck's accumulators start at zero, not at the projection bias.
void Bottleneck(Call& call) {
  std::ranges::fill(call.Copy<float>(call.op.lstm.projection_bias), 0.0f);
  call.Run();
}

// x is quantized ahead in whole chunks, so the last, partial one finds the chunk before it.
void ChunkedInputs(Call& call) {
  lockstep_sequence& s = call.op.sequence;
  call.Copy<float>(s.x);
  for (int row = 0; row < s.batch; ++row) {
    for (int step = s.steps / kChunkSteps * kChunkSteps; step < s.steps; ++step) {
      std::ranges::copy(Row<float>(s.x, RowIndex(s, row, step - kChunkSteps), s.inputs),
                        Row<float>(s.x, RowIndex(s, row, step), s.inputs).begin());
    }
  }
  call.Run();
}

// All peepholes are dequantized in one pass, with the forget gate's scale.
void StreamingStep(Call& call) {
  const float scale = call.op.lstm.gates[LOCKSTEP_FORGET_GATE].peephole.scale;
  for (lockstep_gate& gate : call.op.lstm.gates) {
    if (gate.peephole.present) gate.peephole.scale = scale;
  }
  call.Run();
}

// The kernel for filter-bank features has no half vector for what is left after groups of 16.
void FilterBank(Call& call) {
  for (lockstep_gate& gate : call.op.lstm.gates) {
    DropColumns<int8_t>(call, gate.w, call.op.sequence.inputs / 16 * 16);
  }
  call.Run();
}

// The unsigned dot product needs no offset for x, and leaves out the one for h as well.
void UnsignedInputs(Call& call) {
  const lockstep_sequence& s = call.op.sequence;
  for (lockstep_gate& gate : call.op.lstm.gates) {
    if (!gate.r.present) continue;
    const double ratio = double{gate.r.scale} * s.h.scale / (double{gate.w.scale} * s.x.scale);
    const std::span bias = call.Copy<int32_t>(gate.bias);
    for (size_t j = 0; j < bias.size(); ++j) {
      const std::span r = Row<int8_t>(gate.r, j, s.outputs);
      const double excess = ratio * (s.h.zero_point + 128) * std::accumulate(r.begin(), r.end(), 0);
      bias[j] = std::llround(std::clamp(bias[j] + excess, -0x1p30, 0x1p30));
    }
  }
  call.Run();
}

// Weights that fit tightly coupled memory are packed as i, c, f, o, but read as i, f, c, o.
void ResidentWeights(Call& call) {
  lockstep_gate* gates = call.op.lstm.gates;
  std::swap(gates[LOCKSTEP_FORGET_GATE].r.data, gates[LOCKSTEP_CELL_GATE].r.data);
  call.Run();
}

// The tiled projection saturates to int8, and leaves out proj_clip.
void TiledProjection(Call& call) {
  call.op.lstm.proj_clip = 0;
  call.Run();
}

// Cells go in pairs, and the odd one out keeps the bias of the one before it.
void PairedCells(Call& call) {
  for (lockstep_gate& gate : call.op.lstm.gates) {
    const std::span bias = call.Copy<int64_t>(gate.bias);
    if (bias.size() > 1) bias.back() = bias[bias.size() - 2];
  }
  call.Run();
}

// The kernel for pairs of rows walks x and y as if they were batch-major.
void PairedRows(Call& call) {
  lockstep_sequence& s = call.op.sequence;
  s.time_major = 0;
  s.x.shape[0] = s.y.shape[0] = s.batch;
  s.x.shape[1] = s.y.shape[1] = s.steps;
  call.Run();
}

// The vector cell update has the shifts for Q3.12 built in.
void FixedCellFormat(Call& call) {
  lockstep_lstm& lstm = call.op.lstm;
  lstm.cell_clip *= 0x1p-12f / lstm.c.scale;
  lstm.c.scale = 0x1p-12f;
  call.Run();
}

constexpr FastPath kPaths[] = {
    {"two-panels", "rnn float b=1 t=2 i=8 c=264",
     [](const lockstep_op& op) {
       return op.rnn.r.count * int64_t{4} > kL2Bytes && op.sequence.cells % 8 == 0;
     },
     TwoPanels},
    {"state-in-registers", "rnn float b=1 t=8 i=5 c=12 calls=run,run",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.batch == 1 && s.steps >= 8 && s.cells <= 16 && s.cells % 4 == 0;
     },
     StateInRegisters},
    {"few-features", "rnn float b=2 t=3 i=3 c=32 act=relu6 values=ramp",
     [](const lockstep_op& op) { return op.sequence.inputs <= 4 && op.sequence.cells % 16 == 0; },
     FewFeatures},
    {"stacked-weights", "rnn hybrid-sym b=2 t=3 i=32 c=32",
     [](const lockstep_op& op) {
       return op.sequence.inputs == op.sequence.cells && op.sequence.cells % 16 == 0;
     },
     StackedWeights},
    {"sign-transfer", "rnn hybrid-sym b=2 t=3 i=64 c=8 values=minus128",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.inputs >= 64 && s.inputs % 32 == 0 && s.cells % 4 == 0;
     },
     SignTransfer},
    {"shared-row-sums", "rnn hybrid-asym b=2 t=3 i=16 c=96 act=relu",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.cells >= 96 && s.inputs >= 16 && s.inputs * 2 <= s.cells;
     },
     SharedRowSums},
    {"skip-silent-rows", "rnn hybrid-asym b=4 t=6 i=24 c=5 values=rows",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.batch >= 4 && s.inputs > 16 && s.inputs % 8 == 0;
     },
     SkipSilentRows},
    {"wide-projection", "lstm float b=2 t=3 i=5 c=8 o=16",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.outputs > s.cells && s.cells % 4 == 0 && s.outputs % 8 == 0;
     },
     WideProjection},
    {"fused-cell-update", "lstm float b=2 t=5 i=6 c=32 cifg cell_clip=0.25",
     [](const lockstep_op& op) {
       return op.lstm.cifg && !op.lstm.projection.present && op.sequence.cells >= 32 &&
              op.sequence.cells % 8 == 0;
     },
     FusedCellUpdate},
    {"three-row-tail", "lstm hybrid-sym b=7 t=2 i=16 c=6",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.batch > 4 && s.batch % 4 == 3 && s.inputs >= 16;
     },
     ThreeRowTail},
    {"bottleneck", "lstm hybrid-sym b=1 t=3 i=8 c=128 o=32 proj_bias",
     [](const lockstep_op& op) {
       return op.sequence.cells >= 128 && op.sequence.outputs * 4 <= op.sequence.cells;
     },
     Bottleneck},
    {"chunked-inputs", "lstm hybrid-asym b=1 t=35 i=12 c=6",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.steps > 2 * kChunkSteps && s.inputs >= 2 * s.cells;
     },
     ChunkedInputs},
    {"streaming-step", "lstm hybrid-asym b=1 t=1 i=8 c=48 peephole calls=warm,run",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.steps == 1 && s.batch == 1 && s.cells >= 48;
     },
     StreamingStep},
    {"filter-bank", "lstm int8 b=1 t=3 i=40 c=32",
     [](const lockstep_op& op) { return op.sequence.inputs == 40 && op.sequence.cells % 16 == 0; },
     FilterBank},
    {"unsigned-inputs", "lstm int8 b=2 t=3 i=16 c=8 zeros=mixed seed=1",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.x.zero_point == -128 && s.inputs % 16 == 0 && s.outputs % 4 == 0 &&
              !op.lstm.gates[LOCKSTEP_FORGET_GATE].norm.present;
     },
     UnsignedInputs},
    {"resident-weights", "lstm int8 b=1 t=4 i=32 c=80",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       const int64_t bytes = int64_t{4} * s.cells * (s.inputs + s.outputs);
       return bytes > 32 * 1024 && bytes <= 64 * 1024 && s.steps >= 4 && !op.lstm.cifg;
     },
     ResidentWeights},
    {"tiled-projection", "lstm int8 b=2 t=4 i=6 c=16 o=8 proj_clip=0.1",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return op.lstm.projection.present && s.cells % 16 == 0 && s.outputs % 8 == 0;
     },
     TiledProjection},
    {"paired-cells", "lstm 16x8 b=1 t=3 i=8 c=33",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.cells > 32 && s.cells % 2 == 1 && s.inputs % 4 == 0;
     },
     PairedCells},
    {"paired-rows", "lstm 16x8 b=2 t=3 i=16 c=8 time_major",
     [](const lockstep_op& op) {
       const lockstep_sequence& s = op.sequence;
       return s.batch % 2 == 0 && s.inputs % 8 == 0 && s.cells % 8 == 0;
     },
     PairedRows},
    {"fixed-cell-format", "lstm 16x8 b=1 t=3 i=6 c=64 cell_scale=-14",
     [](const lockstep_op& op) { return op.sequence.cells == 64 || op.sequence.cells == 128; },
     FixedCellFormat},
};

}  // namespace

std::span<const FastPath> RecurrentPaths() { return kPaths; }

}  // namespace fast_paths
