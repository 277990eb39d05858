// The recurrent layers of a model file that are none of our fused operators. See docs/models.md.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "models/formats/tflite_file.h"

namespace lockstep {

enum class LayerForm : uint8_t {
  kLoop,
  kUnrolled,
  kStep,
  kFused,
  kCompiled,  // an operator with a whole model in it, which may have such a layer
};

struct RecurrentLayer {
  LayerForm form;
  std::string what;  // the cell, such as "a GRU", or a fused operator with what sets it apart
  std::set<const schema::Operator*> parts;
};

// Within one subgraph, layers that are lowered from the same cell count as one. The time is about
// linear in the size of the graph. Throws InputError.
std::vector<RecurrentLayer> FindRecurrentLayers(const TfliteFile& file);

}  // namespace lockstep
