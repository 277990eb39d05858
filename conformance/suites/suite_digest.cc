#include "conformance/suites/suite_digest.h"

#include "conformance/suites/case_bytes.h"
#include "conformance/targets/digest.h"

namespace lockstep {

std::string SuiteDigest(const std::vector<Recipe>& recipes) {
  Bytes lines;
  for (const Recipe& recipe : recipes) {
    const Case test = RecipeCase(recipe);
    const std::string line = test.name + ' ' + Sha256(CaseBytes(test)) + '\n';
    lines.insert(lines.end(), line.begin(), line.end());
  }
  return Sha256(lines);
}

}  // namespace lockstep
