#include "conformance/firmware/device_target.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "conformance/firmware/runner/lockstep_wire.h"
#include "conformance/targets/protocol/effort.h"
#include "conformance/targets/protocol/poison.h"
#include "models/ops/sizes.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

using End = Link::End;

constexpr double kStartSeconds = 10;  // or the limit for a case, if that is longer
constexpr double kListenSeconds = 2;  // for a device that may still be hanging from an earlier run
constexpr size_t kMaxTextBytes = 1 << 17;
constexpr int kTriesToSend = 3;

class DeviceTarget : public Target {
 public:
  DeviceTarget(std::unique_ptr<Line> line, DeviceOptions options)
      : options_(std::move(options)), line_(std::move(line)), link_(*line_, options_.stop) {
    const auto will_not_start = [&](std::string_view cause) {
      return InputError(
          fmt::format("target {} will not start: {}", ShellQuote(options_.name), cause));
    };
    Link::Answer answer = Greet(line_->may_hang_at_first ? kListenSeconds : StartSeconds());
    if (answer.end == End::kSilent && line_->may_hang_at_first)
      answer = Greet(line_->Reset() ? StartSeconds() : kStartSeconds);
    if (answer.end != End::kAnswered)
      throw will_not_start(Trouble(answer.end, "no runner answers"));
    greeting_ = answer.bytes;
    try {
      device_ = ReadGreeting(greeting_);
    } catch (const InputError& error) {
      throw will_not_start(error.what());
    }
    TargetInfo& info = device_.info;
    info.name = options_.name;
    counts_instructions_ = info.emulated;  // a simulator that is cycle-accurate may say otherwise
    info.emulated |= options_.emulated;
    for (const auto& [key, value] : options_.identity) info.identity[key] = value;
  }

  const TargetInfo& info() const override { return device_.info; }

  Outcome Run(const Case& test) override {
    if (!IsValid(test)) return {Ending::kError, std::string(kInvalidModel) + "it is never sent"};
    if (Footprint(test) > MaxFootprint(device_.arena)) return {Ending::kTooLarge, kTooLarge};
    const auto setting = settings.find(kMicroLstmSetting);
    const Program program =
        Compile(test, {.micro_lstm = setting != settings.end() && setting->second == "true"});
    size_t most_bytes = kMaxTextBytes;
    for (const Program::Result& result : program.results)
      most_bytes += wire::kPasses * (1 + result.size);
    const double seconds = options_.timeout_seconds.value_or(DefaultTimeout(test, info()));

    // What goes wrong before the whole case has arrived is not the port's doing. Nor is a reset
    // that does not recur, since a button, a debugger or the power supply may cause one.
    for (int tries = 1, resets = 0;; ++tries) {
      if (needs_reset_) Reconnect(line_->Reset());
      link_.TakePrints();
      const Link::Answer answer = Ask(LOCKSTEP_BEGIN, program.bytes, most_bytes, seconds);
      if (answer.end == End::kAnswered && resets > 0)
        Say(fmt::format("lockstep: note: the device was reset, but not when the case ran again: {}",
                        Printable(test.name)));
      if (answer.end == End::kAnswered) return Read(test, program, answer);
      const bool silent = answer.end == End::kSilent;
      const std::string trouble =
          Trouble(answer.end, fmt::format("the device gave no answer within {:g} s", seconds));
      // A hang and a dead line look alike, until the device answers again.
      const bool reset = answer.end != End::kRestarted && line_->Reset();
      Reconnect(reset, silent && !reset ? trouble + "\nTo go on after a hang, give --reset-command"
                                        : trouble);
      if (answer.all_sent && (silent || ++resets == 2))
        return {silent ? Ending::kTimedOut : Ending::kCrashed, trouble};
      if (tries - resets == kTriesToSend) throw Lost(trouble);
    }
  }

  void Restart() override { needs_reset_ = true; }

 private:
  double StartSeconds() const {
    return std::max(kStartSeconds, options_.timeout_seconds.value_or(kLeastTimeout));
  }

  InputError Lost(std::string_view cause) const {
    return InputError(fmt::format("lost target {}: {}", ShellQuote(options_.name), cause));
  }

  InputError Nonsense(const InputError& cause) const {
    return InputError(fmt::format("target {} does not speak Lockstep's protocol: {}",
                                  ShellQuote(options_.name), cause.what()));
  }

  Link::Answer Ask(uint8_t kind, const Bytes& program, size_t most_bytes, double seconds) try {
    needs_reset_ = true;  // unless it ends well
    Link::Answer answer = link_.Ask(kind, program, most_bytes, seconds);
    needs_reset_ = answer.end != End::kAnswered;
    return answer;
  } catch (const Stopped&) {
    throw;
  } catch (const InputError& error) {
    throw Nonsense(error);
  }

  Link::Answer Greet(double seconds) { return Ask(LOCKSTEP_HELLO, {}, kMaxTextBytes, seconds); }

  std::string WithPrints(const std::string& message) {
    const std::string prints = link_.TakePrints();
    return prints.empty() ? message : message + '\n' + prints;
  }

  std::string Trouble(End end, const std::string& if_silent) {
    return WithPrints(end == End::kSilent      ? if_silent
                      : end == End::kRestarted ? "the device was reset"
                                               : line_->HowItEnded());
  }

  void Reconnect(bool was_reset, const std::string& after = "") {
    const Link::Answer answer = Greet(was_reset ? StartSeconds() : kStartSeconds);
    if (answer.end != End::kAnswered)
      throw Lost(after.empty() ? Trouble(answer.end, "it no longer answers") : after);
    if (answer.bytes != greeting_)
      throw InputError(
          fmt::format("target {} was rebuilt during the run", ShellQuote(options_.name)));
  }

  Outcome Read(const Case& test, const Program& program, const Link::Answer& answer) {
    Outcome outcome;
    try {
      outcome = ReadOutcome(test, program, answer.bytes, counts_instructions_, options_.locate);
    } catch (const InputError& error) {
      throw Nonsense(error);
    }
    if (outcome.cost) outcome.cost->link = answer.traffic;
    if (outcome.cost && !device_.has_guards) outcome.skipped.emplace_back("trap stray reads");
    const std::string message = WithPrints(outcome.message);
    if (outcome.ending == Ending::kCrashed) outcome.message = message;
    needs_reset_ = outcome.ending == Ending::kCrashed || outcome.ending == Ending::kStrayWrite;
    return outcome;
  }

  const DeviceOptions options_;
  const std::unique_ptr<Line> line_;
  Link link_;
  Bytes greeting_;
  DeviceInfo device_;
  bool counts_instructions_ = false, needs_reset_ = false;
};

}  // namespace

std::unique_ptr<Target> ConnectDevice(std::unique_ptr<Line> line, DeviceOptions options) {
  return std::make_unique<DeviceTarget>(std::move(line), std::move(options));
}

}  // namespace lockstep
