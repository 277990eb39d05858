#include "conformance/targets/protocol/answers.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "models/formats/npy.h"

namespace lockstep::wire {

std::string SafeText(std::string_view text, bool keep_newlines) {
  constexpr size_t kMaxText = 4000;
  return Printable(text.substr(0, kMaxText), keep_newlines);
}

InputError Unexpected(const Item& item) {
  return InputError(
      fmt::format("an entry of kind {} is out of place", static_cast<int>(item.kind)));
}

std::optional<Ending> EndingOf(Kind kind) {
  switch (kind) {
    case Kind::Declined:
      return Ending::kDeclined;
    case Kind::Error:
      return Ending::kError;
    case Kind::StrayWrite:
      return Ending::kStrayWrite;
    case Kind::InputChanged:
      return Ending::kInputChanged;
    case Kind::Clobbered:
      return Ending::kClobbered;
    case Kind::Died:
      return Ending::kCrashed;
    default:
      return std::nullopt;
  }
}

void RequireWholeTensor(const Item& value) {
  const size_t size = value.type == kBool ? 1 : TypeSize(value.type);
  const bool whole = size != 0 && std::ranges::all_of(value.shape, [](int d) { return d >= 0; }) &&
                     value.bytes.size() % size == 0 &&
                     std::cmp_equal(value.bytes.size() / size, ElementCount(value.shape));
  if (!whole) throw InputError("a tensor's type, shape and size do not fit together");
}

}  // namespace lockstep::wire
