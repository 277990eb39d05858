// The time from handing a case of the gate suite to a target until its outcome is back.
// Usage: overhead TARGET...  With idle_adapter.py, all of that time is Lockstep's own.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <numeric>

#include "conformance/suites/suite.h"
#include "conformance/targets/registry.h"

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  for (const char* name : std::span(argv, argc).subspan(1)) {
    const auto target = lockstep::OpenTarget(name, {.share = "tools/share"});
    std::vector<double> times;
    for (const lockstep::Recipe& recipe : lockstep::SuiteRecipes({})) {
      const lockstep::Case test = lockstep::RecipeCase(recipe);
      const Clock::time_point start = Clock::now();
      if (target->Run(test).ending != lockstep::Ending::kCompleted) continue;
      times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    }
    if (times.empty()) return 1;
    std::ranges::sort(times);
    fmt::print("{}: {} cases, mean {:.3f} ms, median {:.3f} ms\n", name, times.size(),
               std::reduce(times.begin(), times.end()) / times.size(), times[times.size() / 2]);
  }
}
