#include "conformance/targets/redacted_target.h"

#include "base/error.h"
#include "base/redaction.h"
#include "base/text.h"

namespace lockstep {
namespace {

class RedactedTarget : public Target {
 public:
  RedactedTarget(const std::string& name, const std::function<std::unique_ptr<Target>()>& open)
      : name_(name), command_(name), target_(Guarded(open)), info_(target_->info()) {
    info_.name = command_.text();
    info_.as_typed = name;
    for (auto& [key, value] : info_.identity) value = Scrubbed(value);
    info_.identity["command"] = Printable(command_.text().substr(kExecPrefix.size()));
  }

  const TargetInfo& info() const override { return info_; }

  Outcome Run(const Case& test) override {
    target_->settings = settings;
    Outcome outcome = Guarded([&] { return target_->Run(test); });
    outcome.message = Scrubbed(outcome.message);
    for (std::string& label : outcome.paths) label = Scrubbed(label);
    return outcome;
  }

  GraphOutcome RunGraph(const GraphJob& job) override {
    GraphOutcome outcome = Guarded([&] { return target_->RunGraph(job); });
    outcome.message = Scrubbed(outcome.message);
    if (outcome.delegation) outcome.delegation->name = Scrubbed(outcome.delegation->name);
    return outcome;
  }

  std::vector<Function> Functions(const std::vector<CodePlace>& blocks) override {
    return Guarded([&] { return target_->Functions(blocks); });
  }

  void Restart() override {
    Guarded([&] { target_->Restart(); });
  }

 private:
  std::string Scrubbed(const std::string& text) const {
    const std::string& shown = command_.text();
    return command_.Scrubbed(
        Replaced(Replaced(text, ShellQuote(name_), ShellQuote(shown)), name_, shown));
  }

  template <typename Action>
  std::invoke_result_t<Action> Guarded(const Action& action) const try {
    return action();
  } catch (const Stopped&) {
    throw;
  } catch (const InputError& error) {
    throw InputError(Scrubbed(error.what()));
  }

  const std::string name_;
  const RedactedCommand command_;
  const std::unique_ptr<Target> target_;
  TargetInfo info_;
};

}  // namespace

std::unique_ptr<Target> OpenRedacted(const std::string& name,
                                     const std::function<std::unique_ptr<Target>()>& open) {
  return std::make_unique<RedactedTarget>(name, open);
}

}  // namespace lockstep
