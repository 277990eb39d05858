// What the runs of a whole model on one target have shown. See docs/models.md.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/formats/coverage.h"
#include "models/ops/case.h"

namespace lockstep {

struct GraphCase;

enum class GraphFinding : uint8_t {
  kRight,
  kMoved,  // it only moves data, and did so rightly
  kWrong,
  kWaived,
  kWrongInGraph,  // but right alone
  kNotJudged,
  kUnknown,  // to Lockstep
};
inline constexpr std::string_view kFindingNames[] = {
    "right", "moved", "wrong", "waived", "wrong-in-graph", "not-judged", "unknown"};

// Who runs what a delegate leaves.
inline constexpr char kHostKernels[] = "LiteRT's own kernels";

// One of the file's operators, over all of its passes and frames.
struct OperatorAccount {
  std::string place;   // "#0.3"
  std::string op;      // as the schema has it
  std::string output;  // the tensor's name
  GraphFinding finding = GraphFinding::kNotJudged;
  std::string where;   // it went wrong, as far as that is known: its gate, layer, step and frame
  std::string waiver;  // its id
  std::string ran_by;  // only if the target is a delegate
};

// The largest difference from the reference in one layer's output.
struct LayerDrift {
  std::string layer;
  int64_t steps = 0;
  std::vector<double> differences;  // by step, or else by runs of steps of equal length
};

struct GraphAccount {
  // In the order of their running, where a wrong one stands at the time that it went wrong.
  std::vector<OperatorAccount> operators;
  std::vector<std::string> lines;  // the answer, but for what the list above says
  std::vector<LayerDrift> drift;
  std::vector<AtLimits> limits;
  int frames = 0;

  // No report stores these. A failure has the first if an operator is wrong alone too.
  std::shared_ptr<const Case> culprit;
  std::shared_ptr<const GraphCase> reduced;
};

}  // namespace lockstep
