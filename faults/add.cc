// Which elements ADD pairs, and in what order.
#include <array>

#include "faults/kernels.h"

namespace lockstep::faults {
namespace {

constexpr int kAddLanes = 16;

// By axis, counted from the right.
using Axes = std::array<int, LOCKSTEP_MAX_RANK>;

Axes Extents(const lockstep_tensor& tensor) {
  Axes extents;
  extents.fill(1);
  std::reverse_copy(tensor.shape, tensor.shape + tensor.rank, extents.begin());
  return extents;
}

Axes OutputExtents(const lockstep_add& add, Bug bug) {
  const Axes a = Extents(add.a);
  const Axes b = Extents(add.b);
  Axes extents = Extents(add.y);
  for (int axis = 0; axis < add.y.rank; ++axis) {
    if (bug("broadcast-keeps-the-one") && axis < add.a.rank && b[axis] > 0) extents[axis] = a[axis];
    if (bug("broadcast-max-of-zero")) extents[axis] = std::max(a[axis], b[axis]);
  }
  return extents;
}

class Addend {
 public:
  Addend(const lockstep_tensor& tensor, const lockstep_add& add, const Axes& output, Bug bug)
      : tensor_(tensor), output_(output) {
    const bool same_shapes = Extents(add.a) == Extents(add.b);
    flat_ = same_shapes || (bug("equal-counts-elementwise") && add.a.count == add.b.count);
    const Axes extents = Extents(tensor);
    int64_t stride = 1;
    for (int axis = 0; axis < (bug("broadcast-six-axes") ? 6 : LOCKSTEP_MAX_RANK); ++axis) {
      if (extents[axis] != 1) {
        strides_[axis] = static_cast<int>(bug("stride-in-16-bits") ? stride % 65536 : stride);
      }
      stride *= extents[axis];
    }
    if (bug("unaligned-operand") && flat_) {
      misalignment_ = static_cast<int>(reinterpret_cast<uintptr_t>(tensor.data) % 4);
    }
  }

  bool flat() const { return flat_; }

  int64_t At(int index, bool in_vector) const {
    if (flat_) return Load(tensor_, index - (in_vector ? misalignment_ : 0));
    int source = 0;
    for (int axis = 0; index > 0; index /= output_[axis++]) {
      source += index % output_[axis] * strides_[axis];
    }
    return Load(tensor_, source);
  }

 private:
  const lockstep_tensor& tensor_;
  const Axes output_;
  Axes strides_ = {};
  bool flat_ = false;
  int misalignment_ = 0;
};

int Count(const lockstep_add& add, const Axes& extents, bool flat, Bug bug) {
  if (bug("rank-zero-skipped") && add.y.rank == 0) return 0;
  const int count =
      flat ? add.a.count : static_cast<int>(ElementCount(Shape(extents.begin(), extents.end())));
  if (bug("count-in-16-bits")) return count % 65536;
  if (bug("whole-last-block-dropped")) return (count - 1) / 4096 * 4096 + count % 4096;
  if (bug("streaming-stores-skip-tail") && ByteCount(add.y) >= 4 << 20)
    return count / kAddLanes * kAddLanes;
  if (bug("broadcast-rows-in-16-bits") && !flat && count > 0)
    return count / extents[0] % 65536 * extents[0];
  return count;
}

// Rows of whole vectors, along which one operand stays the same.
Bug OnScalarPath(const lockstep_add& add, Bug bug) {
  const auto [shorter, longer] = std::minmax({Extents(add.a)[0], Extents(add.b)[0]});
  const bool taken = shorter == 1 && longer >= kAddLanes;
  return bug.InLoop(taken, "scalar-path-nan-lost", "nan-lost-in-tail")
      .InLoop(taken, "scalar-path-saturates", "plain-add-saturates")
      .InLoop(taken, "scalar-path-narrows", "narrowed-before-saturation")
      .InLoop(taken, "scalar-path-rounds-once", "add-rounds-once-8");
}

}  // namespace

void Add(const Invocation& call) {
  const Bug bug = call.bug;
  const lockstep_add& add = call.op.add;
  const Axes extents = OutputExtents(add, bug);
  const Addend a(add.a, add, extents, bug);
  const Addend b(add.b, add, extents, bug);
  const Adder adder = MakeAdder(call.op, OnScalarPath(add, bug));
  const int count = Count(add, extents, a.flat(), bug);
  const auto run = [&](int begin, int end, bool in_vector) {
    for (int i = begin; i < end; ++i) {
      const int64_t left = a.At(i, in_vector);
      if (bug("in-place-b-overwritten")) Store(add.y, i, left);
      Store(add.y, i, adder(left, b.At(i, in_vector), in_vector));
    }
  };
  const int whole = count / kAddLanes * kAddLanes;
  const bool overlaps = bug("tail-overlaps-in-place") && whole > 0 && whole < count;
  run(0, whole, true);
  run(overlaps ? count - kAddLanes : whole, count, false);
}

}  // namespace lockstep::faults
