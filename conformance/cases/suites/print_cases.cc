// Prints the bytes of the case of each recipe on stdin: all that a suite's digest is made from. It
// needs no library that the cross compilers lack.
#include <iostream>
#include <string>

#include "conformance/cases/suites/case_bytes.h"
#include "models/recipe/recipe.h"

int main() {
  for (std::string recipe; std::getline(std::cin, recipe);) {
    const lockstep::Bytes bytes = CaseBytes(RecipeCase(lockstep::ParseRecipe(recipe)));
    std::cout.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  }
  return !std::cout.flush();
}
