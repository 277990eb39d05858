#include "models/saved/given_inputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/words.h"
#include "models/formats/tflite_file.h"

namespace lockstep {
namespace {

// The name in the signature, which is the one that the author gave: x for serving_default_x:0.
std::string_view ShortName(std::string_view name) {
  constexpr std::string_view kPrefix = "serving_default_", kSuffix = ":0";
  if (name.starts_with(kPrefix)) name.remove_prefix(kPrefix.size());
  if (name.ends_with(kSuffix)) name.remove_suffix(kSuffix.size());
  return name;
}

}  // namespace

GivenInputs::GivenInputs(const std::vector<std::string>& paths) : files_(paths.size()) {
  for (const std::string& path : paths)
    std::ranges::move(SavedArrays(path), std::back_inserter(arrays_));
  // All of these will be needed, and one that is damaged is so for every operator.
  if (arrays_.size() == files_) {
    for (const SavedArray& array : arrays_) read_.emplace(&array, array.Read());
  }
}

// By name, or else in order, if the arrays are each in a file of their own or have no names.
std::vector<const SavedArray*> GivenInputs::Match(const std::vector<Slot>& slots) const {
  std::vector<const SavedArray*> named, ordered;
  for (const Slot& slot : slots) {
    const auto found = std::ranges::find_if(arrays_, [&](const SavedArray& array) {
      return !array.name.empty() && std::ranges::any_of(slot.names, [&](const std::string& name) {
        return array.name == name || array.name == ShortName(name);
      });
    });
    if (found != arrays_.end()) named.push_back(&*found);
  }
  if (!slots.empty() && named.size() == slots.size()) return named;
  for (const SavedArray& array : arrays_) {
    if (arrays_.size() == files_ || array.name == PositionalName(ordered.size()))
      ordered.push_back(&array);
  }
  if (ordered.size() == arrays_.size() && ordered.size() == slots.size()) return ordered;

  if (slots.empty()) throw InputError("it has no input");
  constexpr size_t kMaxListed = 16;
  std::vector<std::string> inputs, labels;
  for (const Slot& slot : slots) inputs.push_back(slot.Text());
  for (const SavedArray& array : arrays_) labels.push_back(array.Label());
  if (labels.size() > kMaxListed) {
    labels.resize(kMaxListed);
    labels.back() = "…";
  }
  throw InputError(fmt::format(
      "it needs an array for each input, in this order or by these names: {}; but it got {}",
      Join(inputs, ", "), Join(labels, ", ")));
}

std::vector<Array> GivenInputs::For(const std::vector<Slot>& slots,
                                    std::vector<std::string>& notes) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Array> values;
  for (const SavedArray* array : Match(slots)) {
    if (!read_.contains(array)) read_.emplace(array, array->Read());
    values.push_back(AsInput(read_[array], array->Label(), slots[values.size()], notes));
  }
  return values;
}

std::vector<Slot> InputsOfGraph(std::span<const uint8_t> model) {
  TfliteFile file(model);
  const schema::Subgraph& graph = *file.root().subgraphs()->Get(0);
  std::vector<Slot> slots;
  for (int position = 0; position < SizeOf(graph.inputs()); ++position) {
    const Tensor tensor = file.ReadTensor(TensorAt(graph, graph.inputs()->Get(position)));
    slots.push_back({.names = {tensor.name},
                     .type = tensor.type,
                     .shape = tensor.declared_shape(),
                     .scale = tensor.scale(),
                     .zero_point = tensor.zero_point()});
  }
  return slots;
}

}  // namespace lockstep
