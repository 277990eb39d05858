#include "tools/cli/failures.h"

#include "base/error.h"
#include "base/text.h"
#include "conformance/report/baseline.h"
#include "conformance/run/shrink/shrink_groups.h"
#include "faults/explain/planted_suspects.h"
#include "tools/cli/interruption.h"

namespace lockstep {

void ExplainFailures(const std::vector<CaseSource>& sources, TargetPool& pool,
                     const Environment& environment, const std::string& out, ProgressLine& line,
                     Report& report) try {
  const auto failed = [](const CaseResults& results) { return Failed(results, nullptr); };
  if (std::ranges::any_of(report.cases, failed)) line.Show("shrinking the failures");
  faults::PlantedSuspects suspects(environment.share, pool.jobs(), Interrupted);
  GroupByCause(sources, pool, suspects, out, report);
  line.Clear();
} catch (const InputError& error) {
  line.Clear();
  Say(std::string("lockstep: not all failures were confirmed and shrunk: ") + error.what());
}

}  // namespace lockstep
