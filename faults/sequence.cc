// The loops and the indexing that all recurrent kernels share.
#include "faults/kernels.h"

namespace lockstep::faults {
namespace {

constexpr int kRowLanes = 8;

// A row of state in the kernel's own memory, with room for a whole last vector.
class Local {
 public:
  explicit Local(const lockstep_tensor& row)
      : bytes_(ByteCount(row) + kRowLanes * sizeof(float)), tensor_(row) {
    tensor_.data = bytes_.data();
    Copy(row, tensor_);
  }
  const lockstep_tensor& operator*() const { return tensor_; }

 private:
  Bytes bytes_;
  lockstep_tensor tensor_;
};

int InputRow(const lockstep_sequence& sequence, int batch, int time, Bug bug) {
  if (bug("step-counter-in-8-bits")) time = static_cast<uint8_t>(time);
  const bool third_of_remainder = sequence.batch % 4 == 3 && batch == sequence.batch - 1;
  if (bug("batch-remainder-repeats-row") && third_of_remainder && batch > 4) --batch;
  if (bug("step-block-batch-stride") && time >= 64) batch %= 4;
  return RowIndex(sequence, batch, time);
}

lockstep_tensor StartingCell(const Invocation& call, int batch) {
  const int cells = call.op.sequence.cells;
  if (call.bug("batch-tile-shares-cell")) batch %= 16;
  lockstep_tensor c = Slice(call.op.lstm.c, batch, cells);
  const auto bytes = std::span(static_cast<const char*>(c.data), ByteCount(c));
  if (call.bug("cell-zeroed-wrong-slot") && std::ranges::count(bytes, 0) == std::ssize(bytes)) {
    c.data = call.scratch;
    std::memset(Slice(c, 1, cells).data, 0, bytes.size());
  }
  return c;
}

void WriteOutput(const Invocation& call, lockstep_tensor h, const lockstep_tensor& y) {
  if (call.bug("no-projection-no-output") && !call.op.lstm.projection.present) return;
  if (call.bug("tail-stores-full-vector"))
    h.count = (h.count + kRowLanes - 1) / kRowLanes * kRowLanes;
  Copy(h, y);
}

// The step that comes after `done` others.
int TimeAfter(const Invocation& call, int done) {
  const int steps = call.op.sequence.steps;
  if (!call.op.direction.backward || call.bug("backward-runs-forward")) return done;
  if (!call.bug("backward-blocks-in-order")) return steps - 1 - done;
  const int first = done / 64 * 64;
  return first + std::min(64, steps - first) - 1 - done % 64;
}

lockstep_tensor AuxRow(const Invocation& call, int batch, int time, int done) {
  const lockstep_sequence& sequence = call.op.sequence;
  const lockstep_tensor& aux = call.op.direction.aux;
  const int row = RowIndex(sequence, batch, call.bug("aux-not-reversed") ? done : time);
  lockstep_tensor slice =
      Slice(aux, row, call.bug("aux-stride-of-x") ? sequence.inputs : aux.shape[2]);
  slice.count = aux.shape[2];
  return slice;
}

lockstep_tensor OutputRow(const Invocation& call, int batch, int time, int done) {
  const lockstep_sequence& sequence = call.op.sequence;
  if (call.bug("backward-output-reversed")) time = done;
  const int row = call.bug("output-always-batch-major") ? batch * sequence.steps + time
                                                        : RowIndex(sequence, batch, time);
  const bool unmerged_stride = call.bug("merge-batch-stride") && !sequence.time_major;
  const int stride = sequence.y.shape[2];
  const int64_t start =
      unmerged_stride ? int64_t{batch} * sequence.steps * sequence.outputs + int64_t{time} * stride
                      : int64_t{row} * stride;
  lockstep_tensor y = sequence.y;
  y.data = static_cast<char*>(y.data) + (start + call.op.direction.y_offset) * TypeSize(y.type);
  y.count = sequence.outputs;
  return y;
}

void RunRow(const Invocation& call, const Cell& cell, int batch) {
  const Bug bug = call.bug;
  const lockstep_sequence& sequence = call.op.sequence;
  int stride = 1;
  if (bug("state-batch-stride") && !sequence.time_major) stride = sequence.steps;
  if (bug("merged-state-stride") && !sequence.time_major)
    stride = sequence.y.shape[2] / sequence.outputs;
  const lockstep_tensor first_h = Slice(sequence.h, batch * stride, sequence.outputs);
  const lockstep_tensor first_c = StartingCell(call, batch);
  const Local h(first_h);
  const Local c(first_c);
  for (int done = 0; done < sequence.steps; ++done) {
    const int time = TimeAfter(call, done);
    if (bug("state-not-advanced")) Copy(first_c, *c);
    if (bug("state-not-advanced") || (bug("step-block-reloads-state") && done % 64 == 0)) {
      Copy(first_h, *h);
    }
    const int x_time = bug("backward-input-not-reversed") ? done : time;
    const Step step = {
        .x = Slice(sequence.x, InputRow(sequence, batch, x_time, bug), sequence.inputs),
        .aux = AuxRow(call, batch, time, done),
        .h = *h,
        .c = *c,
        .y = OutputRow(call, batch, time, done),
        .batch = batch,
        .time = time};
    cell(step);
    WriteOutput(call, *h, step.y);
  }
  if (bug("empty-call-clears-state") && sequence.steps == 0) {
    for (int j = 0; j < sequence.outputs; ++j) Store(*h, j, sequence.h.zero_point);
  }
  if (bug("backward-state-not-stored") && call.op.direction.backward) return;
  // As if the last row of y held the state in either direction.
  const bool from_y = bug("backward-state-from-last-row") && sequence.steps > 0;
  Copy(from_y ? OutputRow(call, batch, sequence.steps - 1, 0) : *h,
       Slice(sequence.h, batch, sequence.outputs));
  Copy(*c, Slice(call.op.lstm.c, batch, sequence.cells));
}

int64_t RowSum(const lockstep_tensor& matrix, int row, Columns columns, Bug bug) {
  const auto weights = Row<int8_t>(matrix, row, matrix.shape[1]);
  const bool as_unsigned = bug("uint8-row-sums-unsigned");
  int64_t sum = 0;
  for (int j = columns.begin; j < columns.end; ++j) {
    sum += as_unsigned ? static_cast<uint8_t>(weights[j]) : weights[j];
  }
  return bug("row-sum-in-16-bits") ? Wrap(sum, 16) : sum;
}

}  // namespace

void RunSequence(const Invocation& call, const Cell& cell) {
  for (int batch = 0; batch < call.op.sequence.batch; ++batch) RunRow(call, cell, batch);
}

Columns ColumnsOf(int width, Bug bug) {
  if (bug("column-block-overwrites")) return {(width - 1) / 512 * 512, width};
  if (bug("column-remainder-15") && width > 16 && width % 16 == 15) return {0, width - 1};
  if (bug("wide-row-last-column") && width >= 128) return {0, width - 1};
  return {0, bug("odd-column-dropped") ? width / 2 * 2 : width};
}

int BiasIndex(int cell, Bug bug) { return bug("cell-block-reuses-bias") ? cell % 256 : cell; }

int ProjectedOutputs(const lockstep_sequence& sequence, Bug bug) {
  return bug("wide-projection-cut") ? std::min(sequence.outputs, sequence.cells + 16)
                                    : sequence.outputs;
}

int64_t Dot8(const lockstep_tensor& matrix, const lockstep_tensor& packed, int row,
             std::span<const int8_t> levels, int zero_point, Bug bug) {
  const int width = matrix.shape[1];
  const auto weights = Row<int8_t>(Packed(matrix, packed, row, bug), row, width);
  const Columns columns = ColumnsOf(width, bug);
  const int whole = std::min(width / 16 * 16, columns.end / 2 * 2);
  const int negated =
      bug("weight-minus-128-sign") ? whole : (bug("wide-loop-minus-128") ? width / 64 * 64 : 0);
  const auto product = [&](int j) {
    if (j < negated && levels[j] < 0) {
      return static_cast<int8_t>(-weights[j]) * -levels[j];
    }
    return weights[j] * levels[j];
  };
  int64_t sum = 0;
  for (int j = columns.begin; j < whole; j += 2) {
    const int pair = product(j) + product(j + 1);
    sum += bug("pair-sum-wraps") ? Wrap(pair, 16) : pair;
  }
  const bool unsigned_tail = bug("uint8-tail-unsigned") && whole > 0;
  for (int j = whole; j < columns.end; ++j) {
    sum += (unsigned_tail ? static_cast<uint8_t>(weights[j]) : weights[j]) * levels[j];
  }
  const int offset = bug("zero-offset-keeps-row-sum") && zero_point == 0 ? 1 : -zero_point;
  if (offset == 0) return sum;
  return sum +
         offset * RowSum(bug("row-sums-cached-once") ? packed : Packed(matrix, packed, row, bug),
                         row, columns, bug);
}

}  // namespace lockstep::faults
