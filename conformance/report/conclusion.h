// The verdict on a whole run. Every format states this one. See docs/judging.md.
#pragma once

#include "conformance/report/report.h"

namespace lockstep {

inline constexpr char kNothingSelected[] = "nothing was checked: no case is selected";

struct Conclusion {
  // 1 for a failure (with a baseline, for a regression), or else 2 if something is unproven.
  int exit_code = 0;
  std::string unproven;  // the first reason why the run cannot be green, failures aside
  // What was left out, as printable lines that belong next to the verdict.
  std::vector<std::string> caveats;
  std::vector<std::string> answer;  // for a whole model: what is to blame
};

// Names the operators of the target's scope that are newer than the suite. Empty if there is none.
std::string OutOfSuiteLine(std::string_view suite, const TargetRecord& target);

Conclusion Conclude(const Report& report);

inline int ExitCode(const Report& report) { return Conclude(report).exit_code; }

}  // namespace lockstep
