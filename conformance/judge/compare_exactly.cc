#include <fmt/core.h>

#include <cfloat>
#include <cstring>

#include "conformance/judge/compare.h"
#include "conformance/judge/tally.h"

namespace lockstep {
namespace {

// NaN payloads and the sign of zero do not count.
bool SameFloat(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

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

double Flushed(Type type, double value) {
  return std::fabs(value) < (type == LOCKSTEP_FLOAT16 ? 0x1p-14 : FLT_MIN) ? 0 : value;
}

// The case with each input value changed.
template <typename Change>
Case WithInputs(Case test, Change change) {
  const auto apply = [&](Array& array) {
    for (int64_t at = 0; at < array.size(); ++at) array.Set(at, change(array.Get(at)));
  };
  for (Tensor& tensor : test.model.tensors) {
    if (!tensor.data) continue;
    Array array = {tensor.type, tensor.shape, *tensor.data};
    apply(array);
    tensor.data = array.bytes;
  }
  for (Call& call : test.calls) {
    for (Write& write : call.writes) apply(write.value);
  }
  return test;
}

// What a profile lets an ADD get away with.
class AddAllowance {
 public:
  AddAllowance(const Case& test, const Profile& profile) : test_(test), profile_(profile) {}

  // How far the element may be from the reference's.
  double Tolerance(int call, int64_t index) {
    const Tensor& a = *test_.model.Input(0);
    if (a.type == LOCKSTEP_FLOAT32 && profile_.float_bits < FLT_MANT_DIG) {
      // Each operand and the sum may be rounded.
      if (!magnitudes_) {
        Case magnitudes = WithInputs(test_, [](double v) { return std::fabs(v); });
        magnitudes.model.options.activation = LOCKSTEP_NONE;
        magnitudes_ = Expect(magnitudes, {});
      }
      return std::ldexp(magnitudes_->calls[call].outputs[0].Get(index), 1 - profile_.float_bits);
    }
    const bool quantized = a.scale() != 0 && TypeSize(a.type) <= 2 && !IsFloat(a.type);
    return quantized ? profile_.add_tolerance : 0;
  }

  // Whether flushing the inputs, the sum or both gives this value.
  bool IsFlushed(int call, int64_t index, const Array& actual, const Array& exact) {
    const Type type = actual.type;
    if (!profile_.flush_subnormals || !IsFloat(type)) return false;
    if (!flushed_) {
      flushed_ = Expect(WithInputs(test_, [&](double v) { return Flushed(type, v); }),
                        profile_.arithmetic);
    }
    const double value = actual.Get(index);
    const double other = flushed_->calls[call].outputs[0].Get(index);
    return value == other || value == Flushed(type, other) ||
           value == Flushed(type, exact.Get(index));
  }

 private:
  const Case& test_;
  const Profile& profile_;
  std::optional<Expectation> flushed_, magnitudes_;
};

std::string Coordinates(const Shape& shape, int64_t index) {
  Shape coordinates = shape;
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    coordinates[axis] = static_cast<int32_t>(index % shape[axis]);
  }
  return ShapeText(coordinates);
}

void CompareAdd(int call, const Array& actual, const Array& expected, AddAllowance& allowance,
                Tally& tally) {
  const int64_t count = expected.size();
  const int64_t width = expected.shape.empty() ? 1 : expected.shape.back();
  tally.BeginCall(call, count / width, width);
  for (int64_t index = 0; index < count; ++index) {
    const double distance = Distance(actual, expected, index);
    if (distance == 0 || allowance.IsFlushed(call, index, actual, expected)) continue;
    const double tolerance = allowance.Tolerance(call, index);
    const bool right = distance <= tolerance;
    tally.Picture(index / width, index % width, right ? distance / tolerance : 1 + distance);
    if (right) {
      tally.bound_used = std::max(tally.bound_used, distance / tolerance);
      continue;
    }
    tally.Wrong(FailureKind::kValue, {.element = index}, distance - tolerance, [&] {
      return fmt::format("element {} at {}: got {}, allowed {}{}", index,
                         Coordinates(expected.shape, index), actual.ElementText(index),
                         tolerance > 0 ? fmt::format("within {:.3g} of ", tolerance) : "exactly ",
                         expected.ElementText(index));
    });
  }
}

void CompareSteps(int call, const Model& model, const CallResult& actual,
                  const CallResult& expected, Tally& tally) {
  const bool time_major = model.options.time_major;
  const Array& y = expected.outputs[0];  // no bidirectional operator is judged exactly
  const int steps = Info(model.op).single_step ? 1 : y.shape[time_major ? 0 : 1];
  const int batch = y.shape[time_major ? 1 : 0], width = y.shape.back();
  const auto compare = [&](FailureKind kind, const Array& got, const Array& wanted, int64_t index,
                           Position at, std::string_view name) {
    const double distance = Distance(got, wanted, index);
    if (distance == 0) return;
    if (name.empty()) tally.Picture(at.step, at.element, 1 + distance);
    tally.Wrong(kind, at, distance, [&] {
      return fmt::format("{}: got {}, allowed exactly {}", PlaceText(at, name),
                         got.ElementText(index), wanted.ElementText(index));
    });
  };
  tally.BeginCall(call, steps, width);
  tally.spread = false;
  for (int step = 0; step < steps; ++step) {
    for (int row = 0; row < batch; ++row) {
      const int64_t start = int64_t{time_major ? step * batch + row : row * steps + step} * width;
      for (int j = 0; j < width; ++j)
        compare(FailureKind::kValue, actual.outputs[0], y, start + j, {step, row, j}, "");
    }
  }
  const std::vector<std::string> names = StateNames(model.op);
  for (size_t state = 0; state < actual.states.size(); ++state) {
    tally.spread = tally.failed();
    if (!actual.states[state]) continue;
    const Array& wanted = *expected.states[state];
    for (int64_t index = 0, count = wanted.size(); index < count; ++index) {
      compare(FailureKind::kState, *actual.states[state], wanted, index,
              StatePosition(index, count / batch), names[state]);
    }
  }
}

}  // namespace

Verdict CompareExactly(const Case& test, const Expectation& expected, const Outcome& outcome,
                       const Profile& profile) {
  Tally tally;
  AddAllowance allowance(test, profile);
  for (int call = 0; call < std::ssize(expected.calls); ++call) {
    const CallResult& actual = outcome.calls[call];
    const CallResult& wanted = expected.calls[call];
    if (actual == wanted) {
      tally.BeginCall(call, 0, 0);
    } else if (CriterionOf(*ModeOf(test.model)) == Criterion::kByElement) {
      CompareAdd(call, actual.outputs[0], wanted.outputs[0], allowance, tally);
    } else {
      CompareSteps(call, test.model, actual, wanted, tally);
    }
    for (const Array& output : wanted.outputs) tally.elements += output.size();
  }
  tally.constant_passes = IsConstant(expected.calls);
  return std::move(tally).Finish(test.constant_on_purpose);
}

}  // namespace lockstep
