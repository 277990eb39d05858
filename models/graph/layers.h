// Which layer, step and gate each operator of a flat graph belongs to.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/graph/flat_graph.h"

namespace lockstep {

struct GraphLayer {
  // One run of its cell or, unless it is lowered, of its one operator.
  struct Step {
    int node;                    // the last one
    int state = kAbsent;         // an LSTM's c
    std::vector<int> arguments;  // of its gates
  };

  std::string name;  // "GRU layer 2", or "#0.7 FULLY_CONNECTED"
  bool is_recurrent = true, is_lowered = true;
  std::vector<Step> steps;
};

struct LayerPart {
  int layer = kAbsent, step = 0;
  std::string_view owner;  // such as "the forget gate's"; empty unless the layer is lowered
};

struct Layers {
  std::vector<GraphLayer> list;  // in the order of their running
  std::vector<LayerPart> parts;  // by node
};

// The recurrent layers, and each FULLY_CONNECTED outside them.
Layers FindLayers(const FlatGraph& flat);

}  // namespace lockstep
