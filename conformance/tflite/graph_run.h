// A whole model on a library with the TFLite C API, with all tensors in its arena, as users run it.
#pragma once

#include <span>

#include "conformance/tflite/interpreter.h"

namespace lockstep::tflite {

// The commands start with Kind::Graph. The delegate may be null. Throws a Refusal.
void RunGraph(const CApi& api, const ExternalDelegate* delegate,
              std::span<const wire::Item> commands, wire::MessageWriter& response);

}  // namespace lockstep::tflite
