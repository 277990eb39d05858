#include "models/saved/given_inputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/words.h"

namespace lockstep {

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
    const auto found = std::ranges::find_if(
        arrays_, [&](const SavedArray& array) { return slot.IsCalled(array.name); });
    if (found != arrays_.end() || slot.is_optional)
      named.push_back(found == arrays_.end() ? nullptr : &*found);
  }
  if (named.size() == slots.size() && std::ranges::any_of(named, std::identity())) return named;
  for (const SavedArray& array : arrays_) {
    if (arrays_.size() == files_ || array.name == PositionalName(ordered.size()))
      ordered.push_back(&array);
  }
  const size_t optional = std::ranges::count_if(slots, &Slot::is_optional);
  if (ordered.size() == arrays_.size() && ordered.size() + optional == slots.size()) {
    for (int position = 0; position < std::ssize(slots); ++position) {
      if (slots[position].is_optional) ordered.insert(ordered.begin() + position, nullptr);
    }
    return ordered;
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

std::vector<std::optional<Array>> GivenInputs::For(const std::vector<Slot>& slots,
                                                   std::vector<std::string>& notes) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::optional<Array>> values;
  for (const SavedArray* array : Match(slots)) {
    const Slot& slot = slots[values.size()];
    std::optional<Array>& value = values.emplace_back();
    if (!array) continue;
    if (!read_.contains(array)) read_.emplace(array, array->Read());
    value = AsInput(read_[array], array->Label(), slot, notes);
  }
  return values;
}

}  // namespace lockstep
