// A fast path that the gate suite never takes is a path that nobody checks. This runs the suite on
// a copy of the AVX2 kernels in which every function, and so every size of tile, sets a flag.
#include <dlfcn.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <set>
#include <span>

#include "conformance/suites/suite.h"
#include "conformance/targets/in_process.h"
#include "optimized/paths.h"
#include "optimized/ports.h"

namespace {

struct Function {
  char* address;
  uintptr_t kind;
};

std::span<const bool> reached;
std::span<const Function> functions;

}  // namespace

// Clang's coverage instrumentation calls these before main.
extern "C" void __sanitizer_cov_bool_flag_init(bool* begin, bool* end) { reached = {begin, end}; }
extern "C" void __sanitizer_cov_pcs_init(Function* begin, Function* end) {
  functions = {begin, end};
}

namespace lockstep {
namespace {

void PrintName(const Function& function) {
  Dl_info program;
  dladdr(function.address, &program);
  std::system(fmt::format("/usr/lib/llvm-19/bin/llvm-symbolizer --obj=/proc/{}/exe {:#x}", getpid(),
                          function.address - static_cast<char*>(program.dli_fbase))
                  .c_str());
}

TEST(GateSuite, ReachesEveryPathAndFunctionOfAvx2) {
  const lockstep_port* port = optimized::Avx2Port();
  if (!port) GTEST_SKIP() << "this processor has no AVX2";
  const auto target = InProcessTarget(*port);
  std::set<std::string> paths[kModeCount];
  for (const Recipe& recipe : SuiteRecipes({})) {
    for (const std::string& path : target->Run(RecipeCase(recipe)).paths) {
      paths[recipe.mode].insert(path);
    }
  }

  namespace path = optimized::path;
  using Labels = std::span<const char* const>;
  for (const ModeInfo& info : kModes) {
    const auto labels = info.op == Op::kAdd ? Labels(path::kOfAdd) : Labels(path::kOfSequence);
    std::set<std::string> expected(labels.begin(), labels.end());
    // The shift path cannot broadcast.
    if (info.mode == LOCKSTEP_ADD_INT16_SHIFT) expected = {path::kEmpty, path::kFlat};
    EXPECT_EQ(paths[info.mode], expected) << ModeName(info.mode);
  }

  ASSERT_GT(functions.size(), 50u);
  for (size_t i = 0; i < functions.size(); ++i) {
    if (reached[i]) continue;
    ADD_FAILURE() << "no case runs this function:";
    PrintName(functions[i]);
  }
}

}  // namespace
}  // namespace lockstep
