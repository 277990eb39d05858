#include "conformance/graph/limits.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "conformance/graph/operator_case.h"
#include "models/ops/instance.h"
#include "models/ops/validate.h"
#include "models/ops/view.h"

namespace lockstep {
namespace {

// A limit that stands for 0, as after RELU, is no harm.
void CountCodes(const FlatGraph& flat, const StreamValues& frames, int index, AtLimits& tally) {
  for (const FrameValues& frame : frames) {
    if (index == kAbsent || !frame[index]) return;
    const Array& codes = *frame[index];
    const GraphTensor& tensor = flat.main().tensors[index];
    if (IsFloat(codes.type) || TypeSize(codes.type) == 0 || tensor.scale() == 0) return;
    const auto [min, max] = RangeOf(codes.type);
    for (int64_t i = 0, count = codes.size(); i < count; ++i) {
      const int64_t code = codes.GetInteger(i);
      tally.count += (code == min || code == max) && code != tensor.zero_point();
    }
    tally.total += codes.size();
  }
}

void CountFusedCells(const FlatGraph& flat, const GraphLayer& layer, const StreamValues& frames,
                     const reference::Arithmetic& arithmetic, AtLimits& tally) try {
  Executions executions;
  for (int frame = 0; frame < std::ssize(frames); ++frame) {
    for (const GraphLayer::Step& step : layer.steps) {
      if (!HasOperands(flat, flat.main().nodes[step.node], frames[frame])) return;
      executions.push_back({frame, step.node});
    }
  }
  const Case test = CaseOf(flat, executions, frames);
  const Mode mode = *ModeOf(test.model);
  const float clip = test.model.options.cell_clip;
  if (!IsLstm(mode) || (!IsQuantized(mode) && clip <= 0)) return;
  if (!arithmetic.micro_lstm && !ProblemsWithoutMicroLstm(test.model).empty()) return;
  Instance instance(test.model);
  for (const Call& call : test.calls) {
    instance.Apply(call);
    const lockstep_op& op = instance.View();
    const double codes = clip > 0 ? std::floor(clip / PartsOf(op)[0].lstm.c.scale) : INFINITY;
    const double limit = IsQuantized(mode) ? std::min<double>(codes, INT16_MAX) : clip;
    Situations seen;
    reference::Trace trace(true);
    reference::Invoke(op, arithmetic, seen, trace);
    for (const reference::Trace::Series& series : trace.series()) {
      if (series.name != "c") continue;
      tally.count += std::ranges::count_if(series.values,
                                           [&](long double c) { return std::fabs(c) >= limit; });
      tally.total += std::ssize(series.values);
    }
  }
} catch (const InputError&) {
  // Its own case says what is wrong with it.
}

}  // namespace

std::vector<AtLimits> ValuesAtLimits(const FlatGraph& flat, const Layers& layers,
                                     const StreamValues& frames,
                                     const reference::Arithmetic& arithmetic) {
  std::vector<AtLimits> tallies;
  for (const GraphLayer& layer : layers.list) {
    AtLimits arguments = {layer.name, "gates' arguments"}, cells = {layer.name, "cell values"},
             outputs = {layer.name, "outputs"};
    for (const GraphLayer::Step& step : layer.steps) {
      for (const int argument : step.arguments) CountCodes(flat, frames, argument, arguments);
      CountCodes(flat, frames, step.state, cells);
      CountCodes(flat, frames, flat.main().nodes[step.node].outputs[0], outputs);
    }
    if (layer.is_recurrent && !layer.is_lowered)
      CountFusedCells(flat, layer, frames, arithmetic, cells);
    for (const AtLimits& tally : {arguments, cells, outputs}) {
      if (tally.total > 0) tallies.push_back(tally);
    }
  }
  return tallies;
}

}  // namespace lockstep
