// Bounds on values that a run does not show, from those that it does. They hold whichever of the
// roundings on the way a fusion leaves out. See docs/judging.md.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "conformance/judge/products.h"
#include "models/graph/flat_graph.h"

namespace lockstep {

struct Bounded {
  Type type;
  Shape shape;
  // Codes, if it is quantized. A float stays an open sum, since a fusion may add its terms and the
  // next operator's in any order.
  std::vector<Sum> elements;
};
using SharedBounds = std::shared_ptr<const Bounded>;

// What is left of the bound once a value is stored in that type.
Interval AsStored(Type type, Interval bound);

class CarriedBounds {
 public:
  CarriedBounds(const FlatGraph& flat, const Profile& profile);

  // On the node's outputs, from its operands' values or else their bounds, both by tensor. Empty if
  // there are none.
  std::vector<SharedBounds> Through(const Node& node, const FrameValues& values,
                                    const std::vector<SharedBounds>& bounds);

  Interval Close(const Bounded& bounded, int64_t element);
  // Whether a wrong value could well lie within it.
  bool IsWeak(Type type, Interval bound) const;

 private:
  struct Operands;

  std::vector<SharedBounds> Moved(const Node& node, const Operands& operands);
  SharedBounds Computed(const Node& node, const Model& stored, const Operands& operands);
  Intervals Reals(const Bounded& bounded, const Tensor& tensor);
  Sum Stored(const Model& model, Interval real);

  Bounded Binary(const Model& model, const Bounded& a, const Bounded& b);
  Bounded Unary(const Model& model, const Bounded& a);
  Bounded Dense(const Model& model, const Bounded& x, const SharedArray& weights,
                const Bounded* bias);

  const FlatGraph& flat_;
  const Profile profile_;
  IntervalMath math_;
  // An unrolled layer meets the same weights at each step.
  std::map<SharedArray, std::unique_ptr<WeightMatrix>> matrices_;
};

}  // namespace lockstep
