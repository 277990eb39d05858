#include "models/graph/movement.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "models/ops/infer.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

using Numbers = std::vector<int64_t>;

struct Misfit {};

void Need(bool holds) {
  if (!holds) throw Misfit();
}

// Takes some indices along each axis of one tensor.
class Picks {
 public:
  explicit Picks(const Shape& shape) : axes_(shape.size()), strides_(shape.size()) {
    Need(ElementCount(shape) <= kMaxTensorElements);
    for (int64_t axis = std::ssize(shape) - 1, stride = 1; axis >= 0; stride *= shape[axis--]) {
      Need(shape[axis] >= 0 && shape[axis] <= kMaxTensorElements && stride <= kMaxTensorElements);
      strides_[axis] = stride;
      Take(axis, 0, shape[axis]);
    }
  }

  Picks& Take(size_t axis, const Numbers& indices) {
    axes_[axis].clear();
    for (const int64_t index : indices) axes_[axis].push_back(index * strides_[axis]);
    return *this;
  }
  Picks& Take(size_t axis, int64_t first, int64_t count, int64_t step = 1) {
    Numbers indices(count);
    for (int64_t i = 0; i < count; ++i) indices[i] = first + i * step;
    return Take(axis, indices);
  }
  Picks& Permute(const Numbers& order) {
    const std::vector<Numbers> before = axes_;
    for (size_t axis = 0; axis < order.size(); ++axis) axes_[axis] = before[order[axis]];
    return *this;
  }

  Movement::Output Output() const {
    Movement::Output output = {.from = {0}};
    for (const Numbers& offsets : axes_)
      output.shape.push_back(static_cast<int32_t>(offsets.size()));
    Need(ElementCount(output.shape) <= kMaxTensorElements);
    if (ElementCount(output.shape) == 0) return {output.shape, {}};
    for (const Numbers& offsets : axes_) {
      std::vector<int32_t> longer;
      longer.reserve(output.from.size() * offsets.size());
      for (const int32_t start : output.from) {
        for (const int64_t offset : offsets) longer.push_back(static_cast<int32_t>(start + offset));
      }
      output.from = std::move(longer);
    }
    return output;
  }

 private:
  std::vector<Numbers> axes_;  // the offsets along each
  Numbers strides_;
};

class Mover {
 public:
  Mover(const Node& node, std::span<const NodeInput> operands) : node_(node), operands_(operands) {}

  Movement Reshape() const {
    Shape shape;
    if (operands_.size() == 2 && operands_[1].shape && operands_[1].shape->size() == 1) {
      shape = Sizes(1, kUnknown);
    } else {
      shape = ListOption();
      if (shape == Shape{0}) shape.clear();  // as old converters wrote a scalar
    }
    if (const auto open = std::ranges::find(shape, kUnknown); open != shape.end()) {
      *open = 1;
      Need(ElementCount(shape) > 0);
      *open = static_cast<int32_t>(ElementCount(ShapeAt(0)) / ElementCount(shape));
    }
    return WithShape(shape);
  }

  Movement Squeeze() const {
    Shape shape = ShapeAt(0);
    const Shape axes = ListOption();
    for (const int32_t axis : axes) shape[Axis(axis, shape.size())] = kUnknown;
    std::erase(shape, axes.empty() ? 1 : kUnknown);
    return WithShape(shape);
  }

  Movement ExpandDims() const {
    Shape shape = ShapeAt(0);
    shape.insert(shape.begin() + Axis(One(1), shape.size() + 1), 1);
    return WithShape(shape);
  }

  Movement Transpose() const {
    Numbers order = Integers(1), all(ShapeAt(0).size());
    for (int64_t& axis : order) axis = Axis(axis, all.size());
    std::iota(all.begin(), all.end(), 0);
    Need(std::ranges::is_permutation(order, all));
    return {{0}, {Picks(ShapeAt(0)).Permute(order).Output()}};
  }

  Movement Reverse() const {
    const Shape& shape = ShapeAt(0);
    Picks picks(shape);
    for (const int64_t given : Integers(1)) {
      const int axis = Axis(given, shape.size());
      picks.Take(axis, shape[axis] - 1, shape[axis], -1);
    }
    return {{0}, {picks.Output()}};
  }

  Movement Slice() const {
    const Shape &shape = ShapeAt(0), begin = Sizes(1), sizes = Sizes(2, kUnknown);
    Need(begin.size() == shape.size() && sizes.size() == shape.size());
    Picks picks(shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const int32_t room = shape[axis] - begin[axis];
      Need(room >= std::max(sizes[axis], 0));
      picks.Take(axis, begin[axis], sizes[axis] == kUnknown ? room : sizes[axis]);
    }
    return {{0}, {picks.Output()}};
  }

  Movement StridedSlice() const {
    enum { kBegin, kEnd, kEllipsis, kNewAxis, kShrink, kOffset };
    const Numbers begin = Integers(1), end = Integers(2), strides = Integers(3);
    Need(begin.size() == end.size() && begin.size() == strides.size() && begin.size() <= kMaxRank);
    const Shape& shape = ShapeAt(0);
    Picks picks(shape);
    Shape result;
    size_t axis = 0;
    const auto keep_until = [&](size_t last) {
      for (; axis < last; ++axis) result.push_back(shape[axis]);
    };
    for (size_t i = 0; i < begin.size(); ++i) {
      const auto has = [&](int mask, size_t at) { return (node_.Option(mask) >> at & 1) != 0; };
      if (has(kEllipsis, i)) {
        size_t later = 0;
        for (size_t at = i + 1; at < begin.size(); ++at) later += !has(kNewAxis, at);
        Need(axis + later < shape.size());  // LiteRT and TensorFlow disagree on an empty one
        keep_until(shape.size() - later);
        continue;
      }
      if (has(kNewAxis, i)) {
        result.push_back(1);
        continue;
      }
      Need(axis < shape.size() && strides[i] != 0);
      const int64_t size = shape[axis], step = strides[i], low = step > 0 ? 0 : -1;
      const auto clamped = [&](int64_t at) {
        return std::clamp(at < 0 ? at + size : at, low, size + low);
      };
      const int64_t first = !has(kBegin, i) ? clamped(begin[i]) : step > 0 ? 0 : size - 1;
      const int64_t stop = !has(kEnd, i) ? clamped(end[i] + (node_.ByteOption(kOffset) ? first : 0))
                           : step > 0    ? size
                                         : -1;
      const int64_t count =
          has(kShrink, i)
              ? 1
              : std::max<int64_t>((stop - first + step + (step > 0 ? -1 : 1)) / step, 0);
      Need(count == 0 || (first >= 0 && first < size));
      picks.Take(axis++, first, count, step);
      if (!has(kShrink, i)) result.push_back(static_cast<int32_t>(count));
    }
    keep_until(shape.size());
    return {{0}, {{result, picks.Output().from}}};
  }

  Movement Gather() const {
    Shape shape = ShapeAt(0);
    const int axis = Axis(node_.Option(0), shape.size());
    const Numbers indices = Integers(1);
    Need(node_.Option(1) == 0);
    for (const int64_t index : indices) Need(index >= 0 && index < shape[axis]);
    std::vector<int32_t> from = Picks(shape).Take(axis, indices).Output().from;
    shape.insert(shape.erase(shape.begin() + axis), ShapeAt(1).begin(), ShapeAt(1).end());
    return {{0}, {{shape, std::move(from)}}};
  }

  Movement Split() const {
    const int axis = Axis(One(0), ShapeAt(1).size());
    const auto count = static_cast<int32_t>(node_.outputs.size());
    return Cut(1, axis, Shape(count, ShapeAt(1)[axis] / count));
  }

  Movement SplitV() const {
    const int axis = Axis(One(2), ShapeAt(0).size());
    Shape sizes = Sizes(1, kUnknown);
    if (const auto rest = std::ranges::find(sizes, kUnknown); rest != sizes.end())
      *rest = static_cast<int32_t>(ShapeAt(0)[axis] -
                                   std::reduce(sizes.begin(), sizes.end(), int64_t{1}));
    return Cut(0, axis, sizes);
  }

  Movement Unpack() const {
    const int axis = Axis(node_.Option(1), ShapeAt(0).size());
    Movement movement = Cut(0, axis, Shape(node_.outputs.size(), 1));
    for (Movement::Output& output : movement.outputs)
      output.shape.erase(output.shape.begin() + axis);
    return movement;
  }

  Movement Concatenate() const {
    Need(node_.ByteOption(1) == LOCKSTEP_NONE);
    return Joined(Axis(node_.Option(0), ShapeAt(0).size()), /*new_axis=*/false);
  }

  Movement Pack() const {
    return Joined(Axis(node_.Option(1), ShapeAt(0).size() + 1), /*new_axis=*/true);
  }

  Movement Fill() const { return Broadcast(1, Sizes(0)); }
  Movement BroadcastTo() const { return Broadcast(0, Sizes(1)); }

  Movement Tile() const {
    const Shape &shape = ShapeAt(0), times = Sizes(1);
    Need(times.size() == shape.size());
    Picks picks(shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      Need(int64_t{shape[axis]} * times[axis] <= kMaxTensorElements);
      Numbers indices(int64_t{shape[axis]} * times[axis]);
      for (int64_t i = 0; i < std::ssize(indices); ++i) indices[i] = i % shape[axis];
      picks.Take(axis, indices);
    }
    return {{0}, {picks.Output()}};
  }

  Movement UpdateSlice() const {
    const Shape &shape = ShapeAt(0), &update = ShapeAt(1);
    const Numbers start = Integers(2);
    Need(update.size() == shape.size() && start.size() == shape.size());
    Picks picks(shape);
    Movement::Output output = picks.Output();
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      Need(update[axis] >= 0 && update[axis] <= shape[axis]);
      picks.Take(axis, std::clamp<int64_t>(start[axis], 0, shape[axis] - update[axis]),
                 update[axis]);
    }
    auto next = static_cast<int32_t>(output.from.size());
    for (const int32_t place : picks.Output().from) output.from[place] = next++;
    return {{0, 1}, {std::move(output)}};
  }

 private:
  static int Axis(int64_t axis, size_t rank) {
    const auto count = static_cast<int64_t>(rank);
    Need(axis >= -count && axis < count);
    return static_cast<int>(axis < 0 ? axis + count : axis);
  }

  const Shape& ShapeAt(size_t position) const {
    Need(position < operands_.size() && operands_[position].shape.has_value());
    return *operands_[position].shape;
  }

  Numbers Integers(size_t position) const {
    Need(position < operands_.size() && operands_[position].value != nullptr);
    const Array& array = *operands_[position].value;
    Need(TypeSize(array.type) > 0 && !IsFloat(array.type));
    Numbers numbers;
    for (int64_t i = 0; i < array.size(); ++i)
      numbers.push_back(std::clamp<int64_t>(array.GetInteger(i), INT32_MIN, INT32_MAX));
    return numbers;
  }

  int64_t One(size_t position) const {
    const Numbers numbers = Integers(position);
    Need(numbers.size() == 1);
    return numbers[0];
  }

  Shape Sizes(size_t position, int least = 0) const {
    const Numbers numbers = Integers(position);
    for (const int64_t size : numbers) Need(size >= least);
    return {numbers.begin(), numbers.end()};
  }

  Shape ListOption() const {
    if (node_.options.empty() || !node_.options[0].is_list) return {};
    const Array list = {.bytes = node_.options[0].bytes};
    return {list.As<int32_t>().begin(), list.As<int32_t>().end()};
  }

  Movement WithShape(const Shape& shape) const {
    Need(ElementCount(shape) == ElementCount(ShapeAt(0)));
    for (const int32_t size : shape) Need(size >= 0);
    return {{0}, {{shape, Picks(ShapeAt(0)).Output().from}}};
  }

  Movement Broadcast(int source, const Shape& shape) const {
    Need(BroadcastShapes(ShapeAt(source), shape) == shape &&
         ElementCount(shape) <= kMaxTensorElements);
    return {{source}, {{shape, BroadcastIndices(ShapeAt(source), shape)}}};
  }

  Movement Cut(int source, int axis, const Shape& sizes) const {
    Need(std::reduce(sizes.begin(), sizes.end(), int64_t{0}) == ShapeAt(source)[axis]);
    Movement movement = {{source}};
    Picks picks(ShapeAt(source));
    for (int64_t first = 0; const int32_t size : sizes) {
      Need(size >= 0 && first + size <= ShapeAt(source)[axis]);
      movement.outputs.push_back(
          picks.Take(axis, std::exchange(first, first + size), size).Output());
    }
    return movement;
  }

  Movement Joined(int axis, bool new_axis) const {
    Movement movement = {.outputs = {{}}};
    auto& [shape, from] = movement.outputs[0];
    Numbers starts = {0};
    int64_t length = 0;
    for (int position = 0; position < std::ssize(operands_); ++position) {
      Shape part = ShapeAt(position);
      Need(part.size() == ShapeAt(0).size() &&
           ElementCount(part) <= kMaxTensorElements - starts.back());
      starts.push_back(starts.back() + ElementCount(part));
      if (new_axis) part.insert(part.begin() + axis, 1);
      length += std::exchange(part[axis], 1);
      Need(position == 0 || part == shape);
      shape = part;
      movement.sources.push_back(position);
    }
    const int64_t rows = starts.back() ? ElementCount({shape.begin(), shape.begin() + axis}) : 0;
    shape[axis] = static_cast<int32_t>(length);
    for (int64_t row = 0; row < rows; ++row) {
      for (size_t part = 0; part < operands_.size(); ++part) {
        const int64_t width = (starts[part + 1] - starts[part]) / rows;
        for (int64_t i = 0; i < width; ++i)
          from.push_back(static_cast<int32_t>(starts[part] + row * width + i));
      }
    }
    return movement;
  }

  const Node& node_;
  const std::span<const NodeInput> operands_;
};

const std::map<std::string_view, Movement (Mover::*)() const> kMovers = {
    {"BROADCAST_TO", &Mover::BroadcastTo},
    {"CONCATENATION", &Mover::Concatenate},
    {"DYNAMIC_UPDATE_SLICE", &Mover::UpdateSlice},
    {"EXPAND_DIMS", &Mover::ExpandDims},
    {"FILL", &Mover::Fill},
    {"GATHER", &Mover::Gather},
    {"PACK", &Mover::Pack},
    {"RESHAPE", &Mover::Reshape},
    {"REVERSE_V2", &Mover::Reverse},
    {"SLICE", &Mover::Slice},
    {"SPLIT", &Mover::Split},
    {"SPLIT_V", &Mover::SplitV},
    {"SQUEEZE", &Mover::Squeeze},
    {"STRIDED_SLICE", &Mover::StridedSlice},
    {"TILE", &Mover::Tile},
    {"TRANSPOSE", &Mover::Transpose},
    {"UNPACK", &Mover::Unpack}};

}  // namespace

bool OnlyMoves(const Node& node) { return kMovers.contains(node.name); }

std::optional<Movement> Move(const Node& node, std::span<const NodeInput> operands) try {
  const auto mover = kMovers.find(node.name);
  Need(mover != kMovers.end() && !node.outputs.empty());
  Movement movement = (Mover(node, operands).*mover->second)();
  Need(movement.outputs.size() == node.outputs.size());
  return movement;
} catch (const Misfit&) {
  return std::nullopt;
}

std::vector<int32_t> BroadcastIndices(const Shape& from, const Shape& to) {
  Shape padded = from;
  padded.insert(padded.begin(), to.size() - from.size(), 1);
  Picks picks(padded);
  for (size_t axis = 0; axis < to.size(); ++axis) picks.Take(axis, 0, to[axis], padded[axis] != 1);
  return picks.Output().from;
}

}  // namespace lockstep
