// What an instrumented port did in one case.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep {

// A place in a worker's code. It is the same in every worker of one build.
using CodePlace = uint32_t;

struct Compared {
  CodePlace place;
  uint32_t turn;  // tells the first few comparisons in one place apart
  int32_t left, right;
};

struct CodeTrace {
  std::vector<CodePlace> blocks;  // those that ran in both passes
  // The rest: what runs only once in a process, or only under the second pass's host.
  std::vector<CodePlace> other_blocks;
  std::vector<Compared> comparisons;  // in their order
};

struct Function {
  std::string name;
  CodePlace start, end;
};

}  // namespace lockstep
