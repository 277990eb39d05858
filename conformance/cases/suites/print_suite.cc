// Usage: print_suite SUITE STRIDE  Prints the name and the bytes of every STRIDE-th case: all that
// a suite's digest is made from. It needs no library that the cross compilers lack.
#include <cstdio>
#include <string>

#include "conformance/cases/suites/case_bytes.h"
#include "conformance/cases/suites/suite.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const auto recipes = lockstep::SuiteRecipes(lockstep::SuiteId::Parse(argv[1]));
  for (size_t position = 0; position < recipes.size(); position += std::stoul(argv[2])) {
    const lockstep::Case test = lockstep::RecipeCase(recipes[position]);
    const lockstep::Bytes bytes = lockstep::CaseBytes(test);
    std::puts(test.name.c_str());
    std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  }
  return std::fflush(stdout) != 0;
}
