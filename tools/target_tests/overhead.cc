// The processor time that a case of the gate suite costs, by stage.
// Usage: overhead TARGET  With idle_adapter.py, all of that time is Lockstep's own.
#include <fmt/core.h>
#include <sys/resource.h>

#include <utility>

#include "conformance/run/subject.h"
#include "conformance/suites/suite.h"
#include "conformance/targets/registry.h"

namespace {

double Milliseconds(int whose) {
  rusage usage = {};
  getrusage(whose, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string share = "tools/share";
  auto target = lockstep::OpenTarget(argv[1], {.share = share});
  const auto subject = lockstep::Subject::Make(target->info(), {}, share);
  const std::vector<lockstep::Recipe> recipes = lockstep::SuiteRecipes({});

  double making = 0, sending = 0, judging = 0, last = Milliseconds(RUSAGE_SELF);
  const auto charge = [&](double& stage) {
    const double now = Milliseconds(RUSAGE_SELF);
    stage += now - std::exchange(last, now);
  };
  int64_t sent = 0;
  for (const lockstep::Recipe& recipe : recipes) {
    lockstep::Trial trial(lockstep::RecipeCase(recipe), {});
    charge(making);
    sent += target->Run(trial.test()).ending == lockstep::Ending::kCompleted;
    charge(sending);
    // The idle adapter's answers are wrong, and a run's usual cost is that of right ones.
    trial.Assess(subject, {.calls = trial.Expected({}).calls});
    charge(judging);
  }
  target.reset();  // a child's time is known once it has ended
  const double worker = Milliseconds(RUSAGE_CHILDREN);

  fmt::print("{} cases, {} of them run; mean milliseconds a case:\n", recipes.size(), sent);
  for (const auto& [stage, time] : {std::pair("expanding and the reference", making),
                                    {"the host's side of the protocol", sending},
                                    {"the worker", worker},
                                    {"judging", judging},
                                    {"all", making + sending + worker + judging}}) {
    fmt::print("{:.3f}  {}\n", time / static_cast<double>(recipes.size()), stage);
  }
}
