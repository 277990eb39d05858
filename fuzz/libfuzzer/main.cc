// One program holds every fuzzer. Usage: fuzzer --NAME CORPUS_FOLDER [libFuzzer's flags]
#include <fmt/core.h>

#include <cstdlib>

#include "base/error.h"
#include "base/files.h"
#include "fuzz/libfuzzer/fuzzers.h"

namespace lockstep {

void AbortUnless(bool holds, std::string_view otherwise) {
  if (holds) return;
  fmt::print(stderr, "BUG: {}\n", otherwise);
  std::abort();
}

namespace {

void (*run)(Input) = nullptr;

// libFuzzer passes over a flag that starts with two dashes.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  AbortUnless(*argc >= 3, "usage: fuzzer --NAME CORPUS_FOLDER [FLAG...]");
  std::vector<Fuzzer> fuzzers = ParserFuzzers();
  fuzzers.push_back(DifferentialFuzzer());
  for (const Fuzzer& fuzzer : RunnerFuzzers()) fuzzers.push_back(fuzzer);
  for (const Fuzzer& fuzzer : fuzzers) {
    if ((*argv)[1] != fmt::format("--{}", fuzzer.name)) continue;
    run = fuzzer.run;
    int count = 0;
    for (const Bytes& seed : fuzzer.seeds()) {
      WriteFile(fmt::format("{}/seed-{}", (*argv)[2], count++), seed);
    }
  }
  AbortUnless(run != nullptr, "no such fuzzer");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    run({data, size});
  } catch (const InputError& error) {
    AbortUnless(*error.what() != '\0', "a refusal must name its cause");
  }
  return 0;
}

}  // namespace
}  // namespace lockstep
