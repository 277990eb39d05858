#pragma once

#include <functional>
#include <string>

#include "models/ops/case.h"

namespace lockstep {

struct GraphCase;

// A case that is made only when it is run, so that a long list stays small.
struct CaseSource {
  // May be called again, from any thread.
  Case Make() const { return from_recipe ? from_recipe(name) : make(); }

  std::string name;  // as Case::name
  // One of these two, or else a problem.
  std::function<Case()> make;
  Case (*from_recipe)(const std::string& name) = nullptr;
  // For a whole model or a graph's recipe, which cannot be made a Case.
  std::function<GraphCase()> graph;
  // For a bad operator in a user's file: why it cannot be run.
  std::string problem;
  bool lost = false;  // the problem is that its folder is gone from an export
};

// PATH#SUBGRAPH.POSITION, if the name is that of a case of the model at `path`; or else nothing.
inline std::string_view OperatorInName(std::string_view name, std::string_view path) {
  if (!name.starts_with(path) || !name.substr(path.size()).starts_with('#')) return {};
  return name.substr(0, name.find(':', path.size()));
}

}  // namespace lockstep
