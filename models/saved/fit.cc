#include "models/saved/fit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "models/formats/npy.h"
#include "models/ops/sizes.h"

namespace lockstep {
namespace {

// Holds every value of every type, int64 included.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

// The elements of one of NumPy's types.
class Format {
 public:
  explicit Format(Type type) : type_(type), kind_(NpyCode(type)[0]), size_(NpyTypeSize(type)) {
    const Number count = kind_ == 'b' ? 2 : std::ldexp(Number{1}, 8 * size_);
    min_ = kind_ == 'i' ? -count / 2 : 0;
    max_ = min_ + count - 1;
  }

  bool is_float() const { return kind_ == 'f'; }
  Number Clip(Number value) const { return std::clamp(value, min_, max_); }
  Array Zeros(const Shape& shape) const {
    return {type_, shape, Bytes(ElementCount(shape) * size_)};
  }

  Number Get(const Array& array, int64_t index) const {
    if (is_float()) return type_ == kFloat64 ? array.As<double>()[index] : array.Get(index);
    uint64_t bits = 0;
    std::memcpy(&bits, &array.bytes[index * size_], size_);
    const Number value = bits;
    return kind_ == 'i' && value > max_ ? value + 2 * min_ : value;
  }

  // Gives a value near to this one, if the type lacks it.
  void Set(Array& array, int64_t index, Number value) const {
    if (type_ == kFloat64) {
      array.As<double>()[index] = static_cast<double>(value);
    } else if (is_float()) {
      array.Set(index, static_cast<double>(value));
    } else if (!std::isnan(value)) {
      value = Clip(value);
      const uint64_t bits = value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value))
                                      : static_cast<uint64_t>(value);
      std::memcpy(&array.bytes[index * size_], &bits, size_);
    }
  }

 private:
  Type type_;
  char kind_;
  int size_;
  Number min_, max_;
};

Shape WithBatchAxis(Shape shape, const Slot& slot) {
  if (slot.batch_axis && shape.size() + 1 == slot.shape.size())
    shape.insert(shape.begin() + *slot.batch_axis, 1);
  return shape;
}

// `may_become` says whether a value may be replaced by its neighbour in the slot's type.
Array Converted(const Array& saved, const std::string& label, const Slot& slot,
                bool (*may_become)(double value, double neighbour)) {
  const Shape shape = WithBatchAxis(saved.shape, slot);
  if (saved.type == slot.type) return {slot.type, shape, saved.bytes};
  const Format from(saved.type), to(slot.type);
  Array result = to.Zeros(shape);
  for (int64_t index = 0, count = result.size(); index < count; ++index) {
    const Number value = from.Get(saved, index);
    to.Set(result, index, value);
    const Number kept = to.Get(result, index);
    if (kept == value || (std::isnan(kept) && std::isnan(value)) ||
        (to.is_float() && may_become(static_cast<double>(value), static_cast<double>(kept))))
      continue;
    throw InputError(fmt::format("{} is {} and holds {}, a value that {} cannot have", label,
                                 TypeName(saved.type), static_cast<double>(value), slot.Text()));
  }
  return result;
}

// As LiteRT's QUANTIZE does it.
Array Quantized(const Array& saved, const std::string& label, const Slot& slot,
                std::vector<std::string>& notes) {
  const Format from(saved.type), to(slot.type);
  if (!from.is_float()) {
    throw InputError(fmt::format(
        "{} holds {}, which could be codes or real values of the input {}: save codes as {}, or "
        "real values as floats",
        label, TypeName(saved.type), slot.Text(), TypeName(slot.type)));
  }
  Array codes = to.Zeros(WithBatchAxis(saved.shape, slot));
  int64_t clipped = 0;
  for (int64_t index = 0, count = codes.size(); index < count; ++index) {
    const float ratio = static_cast<float>(from.Get(saved, index)) / slot.scale;
    if (std::isnan(ratio)) {
      throw InputError(
          fmt::format("{} holds NaN, which the input {} has no code for", label, slot.Text()));
    }
    const Number code = Number{std::round(ratio)} + slot.zero_point;
    clipped += code != to.Clip(code);
    to.Set(codes, index, code);
  }
  notes.push_back(
      fmt::format("{} was quantized for the input {}, with the scale {:g} and zero point {}", label,
                  slot.Text(), slot.scale, slot.zero_point));
  if (clipped > 0) {
    notes.back() += fmt::format("; {} of its {} values lie outside that range, and were clipped",
                                clipped, codes.size());
  }
  return codes;
}

// Whether the value is what a log would show of the float: 0.1 for 0.100000001490116…
bool IsDecimalOf(double value, double number) {
  for (int digits = 1; digits < std::numeric_limits<double>::max_digits10; ++digits) {
    if (std::strtod(fmt::format("{:.{}g}", number, digits).c_str(), nullptr) == value) return true;
  }
  return false;
}

}  // namespace

std::string Slot::Text() const {
  return fmt::format("'{}' ({}{})", Printable(names[0]), TypeName(type), ShapeText(shape));
}

bool Slot::IsCalled(std::string_view name) const {
  return !name.empty() && std::ranges::any_of(names, [&](std::string_view own) {
    constexpr std::string_view kPrefix = "serving_default_", kSuffix = ":0";
    if (own == name) return true;
    if (own.starts_with(kPrefix)) own.remove_prefix(kPrefix.size());
    if (own.ends_with(kSuffix)) own.remove_suffix(kSuffix.size());
    return own == name;
  });
}

Array AsInput(const Array& saved, const std::string& label, const Slot& slot,
              std::vector<std::string>& notes) {
  Shape shape = WithBatchAxis(saved.shape, slot);
  if (slot.takes_frames && shape.size() == slot.shape.size() + 1) shape.erase(shape.begin());
  if (NpyCode(slot.type).empty() || !Admits(slot.shape, shape)) {
    throw InputError(fmt::format("{} is {}{}, which does not fit the input {}", label,
                                 TypeName(saved.type), ShapeText(saved.shape), slot.Text()));
  }
  if (slot.scale != 0 && saved.type != slot.type && !Format(slot.type).is_float())
    return Quantized(saved, label, slot, notes);
  return Converted(saved, label, slot,
                   [](double, double rounded) { return std::isfinite(rounded); });
}

Array AsOutput(const Array& saved, const std::string& label, const Slot& slot) {
  // A float16 has so few digits that a short decimal may well be a sum that was never rounded.
  return Converted(
      saved, label, slot,
      slot.type == LOCKSTEP_FLOAT32 ? IsDecimalOf : +[](double, double) { return false; });
}

}  // namespace lockstep
