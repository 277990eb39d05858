// The ways in which a target is given a whole model. See docs/models.md.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conformance/targets/protocol/target.h"
#include "models/graph/flat_graph.h"
#include "models/graph/graph_case.h"

namespace lockstep {

using GraphRunner = std::function<GraphOutcome(const GraphJob&)>;

inline GraphRunner RunnerOf(Target& target) { return std::bind_front(&Target::RunGraph, &target); }

// Over all frames of one run.
inline constexpr int64_t kMaxTaps = 1 << 22, kMaxTappedElements = 1 << 28;

// Which results of the flat graph become its outputs.
enum class Taps : uint8_t {
  kAll,
  kJoints,  // those that a fusion has to keep anyway, and that bounds cannot be carried past
  kNone,    // but for the model's own outputs and its state
};
inline constexpr std::string_view kTapNames[] = {"tapped", "joints", "flat"};
inline constexpr std::string_view kUntouched = "untouched";

struct Run : GraphOutcome {
  std::vector<int> tensors;  // of the flat graph, one for each value in a frame
};

// A case with all that its runs are made from.
class Unfolded {
 public:
  // `oracle` runs a graph whose path depends on its values. Throws CannotUnfold.
  Unfolded(GraphCase test, const GraphRunner& oracle, int64_t max_nodes = kMaxFlatNodes);

  const GraphCase& test() const { return test_; }
  const Graph& graph() const { return graph_; }
  const FlatGraph& flat() const { return flat_; }

  Graph WithTaps(Taps taps) const;
  Run RunTapped(Taps taps, const GraphRunner& runner) const;
  Run RunUntouched(const GraphRunner& runner) const;

 private:
  const GraphCase test_;
  const Graph graph_;
  const FlatGraph flat_;
};

// The user's file, byte for byte.
GraphJob UntouchedJob(const GraphCase& test);

// A runtime may fold such a DEQUANTIZE away, so it is never tapped.
bool WidensConstant(const FlatGraph& flat, const Node& node);

}  // namespace lockstep
