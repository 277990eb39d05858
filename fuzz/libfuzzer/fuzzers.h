// The libFuzzer targets. Each aborts on a bug; an InputError is a parser's right answer.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/array.h"

namespace lockstep {

using Input = std::span<const uint8_t>;

struct Fuzzer {
  std::string_view name;
  void (*run)(Input);
  std::vector<Bytes> (*seeds)();
};

Fuzzer DifferentialFuzzer();
std::vector<Fuzzer> ParserFuzzers();
std::vector<Fuzzer> RunnerFuzzers();

void AbortUnless(bool holds, std::string_view otherwise);

}  // namespace lockstep
