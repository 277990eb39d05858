#include "conformance/cases/suites/suite_digest.h"

#include "base/digest.h"
#include "conformance/cases/suites/case_bytes.h"

namespace lockstep {

std::string DigestLine(const Case& test) {
  return test.name + ' ' + Sha256(CaseBytes(test)) + '\n';
}

std::string SuiteDigest(const std::vector<Recipe>& recipes) {
  std::string lines;
  for (const Recipe& recipe : recipes) lines += DigestLine(RecipeCase(recipe));
  return Sha256(lines);
}

}  // namespace lockstep
