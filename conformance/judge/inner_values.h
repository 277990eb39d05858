// What the reference computes on the way to its results. See docs/failures.md.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "models/ops/case.h"
#include "reference/reference.h"

namespace lockstep {

struct InnerValues {
  struct Quantity {
    std::string name;
    bool backward = false;
    // As an elementwise output, or [rows, width], or [batch, steps, width]. Int64 or float32.
    Array values;

    bool operator==(const Quantity&) const = default;
  };

  std::vector<std::pair<std::string, int64_t>> parameters;  // derived from the scales
  std::vector<std::vector<Quantity>> calls;

  bool operator==(const InnerValues&) const = default;
};

// Empty if the arithmetic has no result for the case.
InnerValues InnerValuesOf(const Case& test, const reference::Arithmetic& arithmetic);

}  // namespace lockstep
