#include "conformance/cases/suites/suite_digest.h"

#include "base/digest.h"
#include "conformance/cases/suites/case_bytes.h"

namespace lockstep {

std::string DigestLine(const Case& test) {
  return test.name + ' ' + Sha256(CaseBytes(test)) + '\n';
}

// An importer's bug may depend on any byte, so here the file itself is the case.
std::string DigestLine(const GraphCase& test) {
  Bytes bytes(test.file->bytes().begin(), test.file->bytes().end());
  for (const Feed& feed : test.stream.feeds) {
    for (const SharedArray& value : feed.values)
      bytes.insert(bytes.end(), value->bytes.begin(), value->bytes.end());
  }
  return test.name + ' ' + Sha256(bytes) + '\n';
}

std::string SuiteDigest(const std::vector<Recipe>& recipes) {
  std::string lines;
  for (const Recipe& recipe : recipes) lines += DigestLine(RecipeCase(recipe));
  return Sha256(lines);
}

}  // namespace lockstep
