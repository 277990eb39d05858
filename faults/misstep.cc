// Faults that lie between one step and the next. Each wraps a cell that is right.
#include <optional>

#include "faults/coarse_math.h"

namespace lockstep::faults {
namespace {

// The race is the fault, so this static is not thread_local.
Cell InStaticBuffer(const Cell& cell) {
  return [cell](Step step) {
    alignas(64) static uint8_t buffer[8192];
    const lockstep_tensor own = step.h;
    if (ByteCount(own) > sizeof(buffer)) return cell(step);
    step.h.data = buffer;
    Copy(own, step.h);
    cell(step);
    Copy(step.h, own);
  };
}

Cell KeepingLastRowForZeros(const Cell& cell) {
  return [cell, last = std::optional<lockstep_tensor>()](Step step) mutable {
    if (last && std::ranges::count(Values<float>(step.x), 0.0f) == step.x.count) step.x = *last;
    last = step.x;
    cell(step);
  };
}

Cell ReloadingCell(const lockstep_tensor& c, const Cell& cell) {
  return [c, cell](const Step& step) {
    if (step.time % 1024 == 0) Copy(Slice(c, step.batch, step.c.count), step.c);
    cell(step);
  };
}

Cell InIndependentChunks(const lockstep_sequence& sequence, const Cell& cell) {
  return [sequence, cell](const Step& step) {
    if (step.time > 0 && step.time % 64 == 0) {
      std::ranges::fill(Values<float>(step.h), 0);
      Step warming = step;
      for (warming.time -= 32; warming.time < step.time; ++warming.time) {
        warming.x = Slice(sequence.x, RowIndex(sequence, step.batch, warming.time), step.x.count);
        cell(warming);
      }
    }
    cell(step);
  };
}

bool WeightsFitHalves(const lockstep_lstm& lstm) {
  const auto fit = [](const lockstep_tensor& matrix) {
    return std::ranges::all_of(Values<float>(matrix), [](float v) { return ThroughHalf(v) == v; });
  };
  return std::ranges::all_of(lstm.gates, [&](auto& gate) { return fit(gate.w) && fit(gate.r); });
}

Cell OnHalves(const Cell& cell) {
  return [cell](Step step) {
    std::vector<float> x(step.x.count);
    std::ranges::transform(Values<float>(step.x), x.begin(), ThroughHalf);
    for (float& h : Values<float>(step.h)) h = ThroughHalf(h);
    step.x.data = x.data();
    cell(step);
  };
}

Cell LimitingStoredCell(int steps, float limit, const Cell& cell) {
  return [=](const Step& step) {
    cell(step);
    if (step.time + 1 < steps || limit == 0) return;
    for (float& c : Values<float>(step.c)) c = std::clamp(c, -limit, limit);
  };
}

// `last` has the x and the h that the last step began with.
Cell SkippingSteadySteps(const Cell& cell) {
  return [cell, last = Bytes()](const Step& step) mutable {
    Bytes operands(BytesOf(step.x).begin(), BytesOf(step.x).end());
    operands.insert(operands.end(), BytesOf(step.h).begin(), BytesOf(step.h).end());
    if (step.time == 0 || operands != last) cell(step);
    last = std::move(operands);
  };
}

}  // namespace

Cell Misstep(const Invocation& call, Cell cell) {
  const Bug bug = call.bug;
  const lockstep_sequence& sequence = call.op.sequence;
  if (bug("state-row-in-static-buffer")) return InStaticBuffer(cell);
  if (bug("wide-zero-row-keeps-levels") && sequence.time_major && sequence.inputs >= 128) {
    return KeepingLastRowForZeros(cell);
  }
  if (bug("step-chunk-reloads-cell")) return ReloadingCell(call.op.lstm.c, cell);
  if (bug("chunks-assume-fading-state")) return InIndependentChunks(sequence, cell);
  if (bug("half-weights-round-operands") && WeightsFitHalves(call.op.lstm)) return OnHalves(cell);
  if (bug("wide-clip-only-at-store")) {
    return LimitingStoredCell(sequence.steps, call.first.lstm.cell_clip, cell);
  }
  if (bug("stored-cell-in-fixed-point") && call.op.activation == LOCKSTEP_TANH) {
    return LimitingStoredCell(sequence.steps, 128, cell);
  }
  if (bug("steady-step-skipped")) return SkippingSteadySteps(cell);
  return cell;
}

}  // namespace lockstep::faults
