#include "conformance/judge/compare.h"

#include <fmt/core.h>

#include <cstring>

namespace lockstep {
namespace {

// NaN payloads and the sign of zero do not count.
bool SameFloat(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace

double Distance(const Array& a, const Array& b, int64_t index) {
  if (IsFloat(a.type)) {
    return SameFloat(a.Get(index), b.Get(index)) ? 0 : std::fabs(a.Get(index) - b.Get(index));
  }
  const auto [low, high] = std::minmax({a.GetInteger(index), b.GetInteger(index)});
  return static_cast<double>(static_cast<uint64_t>(high) - static_cast<uint64_t>(low));
}

bool IsConstant(const std::vector<CallResult>& calls) {
  const uint8_t* first = nullptr;
  for (const CallResult& call : calls) {
    for (const Array& output : call.outputs) {
      const size_t size = TypeSize(output.type);
      for (size_t at = 0; at < output.bytes.size(); at += size) {
        if (!first) first = &output.bytes[at];
        if (std::memcmp(first, &output.bytes[at], size) != 0) return false;
      }
    }
  }
  return true;
}

std::string AllowedText(Interval bound) {
  return bound.low == bound.high ? fmt::format("exactly {:.9g}", bound.low)
                                 : fmt::format("{:.9g} to {:.9g}", bound.low, bound.high);
}

Verdict OutOfRange(FloatFormat format) {
  return {.status = Status::kInconclusive,
          .note = format == FloatFormat::kFloat32
                      ? "a sum may overflow float32"
                      : fmt::format("a value is out of the range of {}", FormatName(format))};
}

}  // namespace lockstep
