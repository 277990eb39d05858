// A case as a runner takes it: decoded, with its derived parameters. See lockstep_wire.h.
#pragma once

#include <string>
#include <vector>

#include "models/ops/case.h"
#include "reference/reference.h"

namespace lockstep {

struct Program {
  struct Buffer {
    std::string name;
    size_t size = 0;
    size_t start = 0;  // of its entry among the bytes
    bool constant = false;
  };
  struct Result {
    int tensor;
    Type type;
    Shape shape;
    size_t size;
  };

  Bytes bytes;
  size_t script_start = 0;
  std::vector<Buffer> buffers;  // by their numbers on the wire
  std::vector<Result> results;  // of one pass: for each call its outputs, then its states
};

// The case must be valid.
Program Compile(const Case& test, const reference::Arithmetic& arithmetic);

}  // namespace lockstep
