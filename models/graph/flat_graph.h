// A model as one straight line of operators, so that each result of each pass has a tensor.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "base/error.h"
#include "models/graph/movement.h"

namespace lockstep {

inline constexpr int64_t kMaxFlatNodes = 1 << 18;

// Says why a model cannot be made flat, or tapped.
class CannotUnfold : public InputError {
 public:
  using InputError::InputError;
};

using FrameValues = std::vector<SharedArray>;  // by tensor; null where the value is not known
using StreamValues = std::vector<FrameValues>;

// Loops are unrolled, calls and branches stand in their place, and each variable is an input that
// is carried from frame to frame. A node keeps the place that it has in the source.
struct FlatGraph {
  const Subgraph& main() const { return graph.main(); }
  // The node as one of our operators, or null. Whether it is valid may depend on its operands.
  const FileOperator* OperatorAt(const Node& node) const;
  // The constants and the inputs. Those that are carried come from `before`, unless that is null.
  FrameValues Start(int frame, const FrameValues* before) const;
  // Whether the frame is known to take the loops and branches that were unrolled.
  bool KeepsPath(const FrameValues& frame) const;

  Graph graph;  // it has no outputs yet
  Stream stream;
  std::vector<int> inputs, outputs;  // what became of the source's
  // The tensors that chose the path, and their values in the first frame.
  std::vector<std::pair<int, bool>> conditions;
  // By the source's subgraph and tensor, what it became in its last pass.
  std::map<std::pair<int, int>, int> last_instances;
};

// Runs the first frame of a graph that ends at a condition. Throws CannotUnfold if it cannot.
using Oracle = std::function<FrameValues(const FlatGraph& so_far)>;

// Throws CannotUnfold.
FlatGraph Flatten(const Graph& graph, const Stream& stream, const Oracle& oracle,
                  int64_t max_nodes = kMaxFlatNodes);

std::vector<NodeInput> OperandsOf(const Node& node, const FrameValues& frame);

// By tensor: the position of the node that writes it, or kAbsent.
std::vector<int> Producers(const Subgraph& subgraph);
// By tensor: the positions of the nodes that read it.
std::vector<std::vector<int>> Readers(const Subgraph& subgraph);

}  // namespace lockstep
