#pragma once

#include <functional>
#include <string>

#include "models/ops/case.h"

namespace lockstep {

// A case that is made only when it is run, so that a long list stays small.
struct CaseSource {
  std::string name;            // as Case::name
  std::function<Case()> make;  // may be called again, from any thread
  // For a bad operator in a user's file: why it cannot be run. `make` is then empty.
  std::string problem;
  bool lost = false;  // the problem is that its folder is gone from an export
};

// PATH#SUBGRAPH.POSITION, if the name is that of a case of the model at `path`; or else nothing.
inline std::string_view OperatorInName(std::string_view name, std::string_view path) {
  if (!name.starts_with(path) || !name.substr(path.size()).starts_with('#')) return {};
  return name.substr(0, name.find(':', path.size()));
}

}  // namespace lockstep
