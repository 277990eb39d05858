// The optimized kernels against the reference. The input chooses a recipe, and then edits its
// values and scales, which takes the case where no pattern goes.
#include <fuzzer/FuzzedDataProvider.h>

#include "base/random.h"
#include "conformance/judge/judge.h"
#include "conformance/targets/worker/in_process.h"
#include "fuzz/libfuzzer/fuzzers.h"
#include "models/ops/validate.h"
#include "models/recipe/generator.h"
#include "optimized/ports.h"

namespace lockstep {
namespace {

void Edit(const Chooser& choose, Case& test) {
  std::vector<Bytes*> buffers;
  for (Tensor& tensor : test.model.tensors) {
    if (tensor.data) buffers.push_back(&*tensor.data);
  }
  for (Call& call : test.calls) {
    for (Write& write : call.writes) buffers.push_back(&write.value.bytes);
  }
  const auto any = [&](const auto& items) {
    return choose.Between(0, static_cast<int>(items.size()) - 1);
  };
  for (int edits = choose.Between(0, 16); edits > 0; --edits) {
    Bytes& bytes = *buffers[any(buffers)];
    if (!bytes.empty()) bytes[any(bytes)] = choose.Between(0, 255);
  }
  for (int edits = choose.Between(0, 2); edits > 0; --edits) {
    for (float& scale : test.model.tensors[any(test.model.tensors)].scales) {
      scale *= static_cast<float>(choose.Between(1, 4096)) / 256;
    }
  }
}

void Run(Input input) {
  AbortUnless(optimized::avx2::Port() != nullptr, "this fuzzer needs a processor with AVX2");
  static const std::unique_ptr<Target> target = InProcessTarget(*optimized::avx2::Port());
  FuzzedDataProvider bytes(input.data(), input.size());
  const Chooser choose = {
      [&](int low, int high) { return bytes.ConsumeIntegralInRange(low, high); }};
  const Recipe recipe =
      RandomRecipe(choose, static_cast<Mode>(choose.Between(0, kModeCount - 1)), 5 * kDefaultWork);
  AbortUnless(RecipeProblem(recipe).empty(), RecipeText(recipe));
  Case test = RecipeCase(recipe);
  Edit(choose, test);
  const Verdict verdict =
      Judge(test, Expect(test, {}), target->Run(test), {.full_weight_range = true});
  AbortUnless(verdict.status != Status::kUnsupported, test.name + ": declined");
  AbortUnless(verdict.status != Status::kAccepted, test.name + ": accepted although invalid");
  if (verdict.failure) AbortUnless(false, test.name + ", edited: " + verdict.failure->message);
}

std::vector<Bytes> Seeds() {
  Random random(0);
  std::vector<Bytes> seeds(4 * kModeCount, Bytes(320));
  for (size_t index = 0; index < seeds.size(); ++index) {
    for (uint8_t& byte : seeds[index]) byte = random.Between(0, 255);
    seeds[index].back() = index % kModeCount;  // numbers are taken from the end
  }
  return seeds;
}

}  // namespace

Fuzzer DifferentialFuzzer() { return {"differential", Run, Seeds}; }

}  // namespace lockstep
