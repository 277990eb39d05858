// The runs of one model on one target, and whether they show the untouched file to be right.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "conformance/graph/follow.h"

namespace lockstep {

enum class Standing : uint8_t { kRight, kDoubtful, kWrong };

struct Trial {
  // Runs the file untouched. Throws CannotUnfold.
  Trial(GraphCase test, const GraphRunner& runner, const GraphRunner& oracle,
        int64_t max_nodes = kMaxFlatNodes);

  // Runs it tapped, as often as that takes, and sets all that follows. With `alone`, a mistake in
  // the tapped run keeps its case only if the operator makes it by itself on that target too.
  void Judge(const GraphRunner& runner, const TargetRecord& record, Target* alone = nullptr);

  const FlatGraph& flat() const { return model.flat(); }

  // In the tapped run.
  GraphFinding FindingOf(const Node& node) const;
  // The first mistake that no waiver covers and that an operator makes alone, or null.
  const Mistake* WrongOperator() const;

  Unfolded model;
  Run untouched, tapped;
  Followed of_tapped;  // without its values if that run did not complete

  Standing standing = Standing::kDoubtful;
  // If it is wrong, how. A run that does not complete is.
  std::shared_ptr<const Failure> failure;
  std::string doubt;
  std::optional<double> difference;  // between its outputs and the tapped run's, in real values
  int frames_to_show = 0;            // the frames up to the first that is wrong or differs
  std::shared_ptr<const Failure> of_joints;  // in the run that is tapped only there
};

// The largest in real values, and infinite where only one is NaN or the shapes differ.
double RealDistance(const Tensor& tensor, const Array& a, const Array& b);

}  // namespace lockstep
