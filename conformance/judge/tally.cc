#include "conformance/judge/tally.h"

#include <fmt/core.h>

#include <utility>

namespace lockstep {
namespace {

// As a report stores it, so that merged shards give the same figures as one run.
float ThreeDigits(double value) {
  return std::strtof(fmt::format("{:.3g}", value).c_str(), nullptr);
}

}  // namespace

Deviation DeviationOf(Type type, double got, double right, double error) {
  if (!IsFloat(type)) return error <= 1 ? Deviation::kOneStep : Deviation::kOther;
  if (std::isnan(right)) return Deviation::kLostNan;
  if (!std::isfinite(got) || !std::isfinite(right)) return Deviation::kNotFinite;
  const FloatLimits limits =
      LimitsOf(type == LOCKSTEP_FLOAT16 ? FloatFormat::kFloat16 : FloatFormat::kFloat32);
  if (error <= 2 * limits.unit * std::fabs(right)) return Deviation::kOneStep;
  return error < 2 * limits.min_normal ? Deviation::kSubnormal : Deviation::kOther;
}

std::string PlaceText(Position position, std::string_view name) {
  const std::string tensor =
      position.step < 0 ? fmt::format("state {}", name)
                        : fmt::format("{}{}step {}", name, name.empty() ? "" : ", ", position.step);
  return fmt::format("{}, row {}, element {}", tensor, position.row, position.element);
}

void Tally::BeginCall(int call, int64_t steps, int64_t cells) {
  EndCall();
  call_ = call;
  map_ = {.steps = static_cast<int>(steps),
          .cells = static_cast<int>(cells),
          .height = static_cast<int>(std::min<int64_t>(steps, ErrorMap::kMaxSide)),
          .width = static_cast<int>(std::min<int64_t>(cells, ErrorMap::kMaxSide))};
  map_.ratios.resize(static_cast<size_t>(map_.height) * map_.width);
}

void Tally::EndCall() {
  largest_output_ = std::max(largest_output_, elements - std::exchange(counted_, elements));
  if (failure_ && failure_->call == call_) failure_->map = std::move(map_);
}

void Tally::Picture(int64_t step, int64_t cell, double ratio) {
  constexpr double kLargest = 1e30;
  if (map_.height < map_.steps) step = step * map_.height / map_.steps;
  if (map_.width < map_.cells) cell = cell * map_.width / map_.cells;
  float& pixel = map_.ratios[step * map_.width + cell];
  pixel = std::max(pixel, static_cast<float>(ratio < kLargest ? ratio : kLargest));
}

void Tally::First(FailureKind kind, Position position, Deviation deviation,
                  const std::string& description) {
  failure_ = {.kind = kind,
              .message = fmt::format("call {}, {}", call_, description),
              .call = call_,
              .step = position.step,
              .row = position.row,
              .element = position.element,
              .deviation = deviation,
              .backward = position.backward};
}

Verdict Tally::Finish(bool constant_on_purpose) && {
  EndCall();
  if (failure_) return FailedVerdict(std::move(*failure_));
  Verdict verdict = {.bound_used = static_cast<float>(bound_used)};
  if (errors.squares > 0 && errors.scale > 0) {
    verdict.error = ThreeDigits(std::min(std::sqrt(errors.squares / errors.scale), 1e6));
    verdict.bias = ThreeDigits(errors.sum / errors.scale);
  }
  if (2 * weak > elements) {
    verdict.note = fmt::format("{} of {} bounds are too wide to say much", weak, elements);
  } else if (constant_passes && largest_output_ > 1 && !constant_on_purpose) {
    verdict.note = "a constant output would pass too";
  }
  if (!verdict.note.empty()) verdict.status = Status::kInconclusive;
  return verdict;
}

Verdict FailedVerdict(Failure failure) {
  const Status status = failure.kind == FailureKind::kCrash     ? Status::kCrash
                        : failure.kind == FailureKind::kTimeout ? Status::kTimeout
                                                                : Status::kFail;
  return {.status = status, .failure = std::make_shared<Failure>(std::move(failure))};
}

}  // namespace lockstep
