#include "tools/bench/workloads.h"

#include <fmt/core.h>

#include "conformance/cases/model/model_cases.h"
#include "models/recipe/recipe.h"

namespace lockstep::bench {
namespace {

struct Named {
  const char* name;
  const char* words;  // of a recipe
};

constexpr Named kSequenceFamilies[] = {
    {"lstm/float", "lstm float cell_clip=10"}, {"lstm/hybrid", "lstm hybrid-asym cell_clip=10"},
    {"lstm/int8", "lstm int8 cell_clip=10"},   {"rnn/float", "rnn float"},
    {"rnn/hybrid", "rnn hybrid-asym"},
};
// An 8-bit product can be faster on trained weights, which are bell-shaped, than on uniform ones.
constexpr Named kUniformFamilies[] = {{"lstm/hybrid-uniform", "lstm hybrid-asym cell_clip=10"},
                                      {"lstm/int8-uniform", "lstm int8 cell_clip=10"}};
// The words are those of one direction. LiteRT's hybrid birnn is wrong when it is time-major.
constexpr Named kBidirectionalFamilies[] = {
    {"bilstm-float", "lstm float cell_clip=10 time_major weights=bell"},
    {"bilstm-hybrid", "lstm hybrid-asym cell_clip=10 time_major weights=bell"},
    {"birnn-float", "rnn float time_major weights=bell"},
    {"birnn-hybrid", "rnn hybrid-asym weights=bell"}};

constexpr Named kShapes[] = {
    {"mnist", "b=1 t=28 i=28 c=20"},    {"keyword", "b=1 t=49 i=257 c=80"},
    {"stream", "b=1 t=1 i=257 c=128"},  {"speech", "b=1 t=100 i=256 c=512"},
    {"batch", "b=16 t=50 i=128 c=256"},
};

constexpr Named kInt8Add = {"add/int8", "add int8"};
constexpr Named kAddFamilies[] = {
    {"add/float32", "add float32"}, kInt8Add, {"add/int16", "add int16"}};

constexpr Named kAddShapes[] = {{"same", "a=1x56x56x24 b=1x56x56x24"},
                                {"broadcast", "a=1x56x56x24 b=24"}};

constexpr Named kShortAddFamilies[] = {{"short-add/float32", "add float32"},
                                       {"short-add/int8", "add int8"}};
constexpr Named kShortAddShapes[] = {{"1000", "a=1x1000"}, {"1280", "a=1x1280"}};

// What a lowered layer of 128 inputs and 128 cells is made of. A product gives all gates at once.
constexpr Named kDenseFamilies[] = {{"fc/float", "fc float"},
                                    {"fc/hybrid", "fc hybrid-asym per_channel"},
                                    {"fc/int8", "fc int8 per_channel"},
                                    {"fc/16x8", "fc 16x8 per_channel"}};
constexpr Named kDenseShapes[] = {{"lstm-1", "b=1 i=128 c=512"},
                                  {"lstm-16", "b=16 i=128 c=512"},
                                  {"gru-1", "b=1 i=128 c=384"},
                                  {"gru-16", "b=16 i=128 c=384"}};
constexpr Named kGateFamilies[] = {
    {"mul/float32", "mul float32"},           {"mul/int8", "mul int8"},
    {"sub/float32", "sub float32"},           {"sub/int8", "sub int8"},
    {"logistic/float32", "logistic float32"}, {"logistic/int8", "logistic int8"},
    {"tanh/float32", "tanh float32"},         {"tanh/int8", "tanh int8"},
    {"quantize/int8", "quantize int8"},       {"dequantize/int8", "dequantize int8"}};
constexpr Named kGateShapes[] = {{"gate-16", "a=16x128"}, {"gate-64", "a=64x128"}};

// The operators of public models that the shapes above leave out. See docs/results.md.
constexpr Named kMobileNetFamilies[] = {{"mobilenet/int8", "add int8"},
                                        {"mobilenet/uint8", "add uint8"}};
constexpr Named kMobileNetShapes[] = {{"56x56x24", "a=1x56x56x24 b=1x56x56x24"},
                                      {"28x28x32", "a=1x28x28x32 b=1x28x28x32"},
                                      {"14x14x64", "a=1x14x14x64 b=1x14x14x64"},
                                      {"14x14x96", "a=1x14x14x96 b=1x14x14x96"},
                                      {"7x7x160", "a=1x7x7x160 b=1x7x7x160"}};
constexpr Named kModelFamily[] = {{"model", ""}};
constexpr Named kModelOperators[] = {
    {"activity", "lstm float b=1 t=100 i=12 c=32 cell_clip=10 weights=bell"},
    {"denoiser", "lstm int8 b=1 t=1 i=128 c=128 cell_clip=10 weights=bell"},
    {"anomaly", "lstm int8 b=1 t=99 i=256 c=64 cell_clip=10"},
    {"resnet-float32", "add float32 a=1x32x32x16 b=1x32x32x16 act=relu"},
    {"resnet-int8", "add int8 a=1x32x32x16 b=1x32x32x16 act=relu"},
};

constexpr Named kPlain = {"plain", "b=4 t=50 i=128 c=128 time_major"};
constexpr Named kVariants[] = {
    {"batch-major", "b=4 t=50 i=128 c=128"},
    {"peephole", "b=4 t=50 i=128 c=128 time_major peephole"},
    {"projection", "b=4 t=50 i=128 c=128 time_major o=128"},
    {"layer-norm", "b=4 t=50 i=128 c=128 time_major layer_norm"},
    {"steps-x10", "b=4 t=500 i=128 c=128 time_major"},
    {"batch-x10", "b=40 t=50 i=128 c=128 time_major"},
};

Workload FromRecipe(Named family, Named shape, const char* more_words = "") {
  const Recipe recipe = ParseRecipe(fmt::format("{} {} {}", family.words, shape.words, more_words));
  return {.name = fmt::format("{}/{}", family.name, shape.name),
          .source = {RecipeText(recipe), [recipe] { return RecipeCase(recipe); }}};
}

}  // namespace

std::vector<Workload> StandardWorkloads() {
  std::vector<Workload> workloads;
  const auto add = [&](const auto& families, const auto& shapes, const char* more_words) {
    for (const Named family : families) {
      for (const Named shape : shapes) {
        workloads.emplace_back(FromRecipe(family, shape, more_words)).family = family.name;
      }
    }
  };
  add(kSequenceFamilies, kShapes, "time_major weights=bell");
  add(kUniformFamilies, kShapes, "time_major");
  for (const Named family : kBidirectionalFamilies) {
    const std::string both_ways = fmt::format("bi{}", family.words);
    for (const Named shape : kShapes) {
      Workload& workload =
          workloads.emplace_back(FromRecipe({family.name, both_ways.c_str()}, shape));
      workload.family = family.name;
      workload.plain = FromRecipe(family, shape).source;
    }
  }
  add(kAddFamilies, kAddShapes, "");
  // Half of its sums are ties.
  workloads.emplace_back(FromRecipe(kInt8Add, {"ties", kAddShapes[0].words}, "scales=half")).plain =
      FromRecipe(kInt8Add, kAddShapes[0]).source;
  add(kShortAddFamilies, kShortAddShapes, "");
  add(kDenseFamilies, kDenseShapes, "weights=bell");
  add(kGateFamilies, kGateShapes, "");
  add(kMobileNetFamilies, kMobileNetShapes, "");
  add(kModelFamily, kModelOperators, "");
  return workloads;
}

std::vector<Workload> VariantWorkloads() {
  std::vector<Workload> workloads;
  for (const Named family : kSequenceFamilies) {
    if (!std::string_view(family.name).starts_with("lstm")) continue;
    const CaseSource plain =
        workloads.emplace_back(FromRecipe(family, kPlain, "weights=bell")).source;
    for (const Named variant : kVariants) {
      workloads.emplace_back(FromRecipe(family, variant, "weights=bell")).plain = plain;
    }
  }
  return workloads;
}

std::vector<Workload> ModelWorkloads(const std::string& path) {
  constexpr std::string_view kTypical = ":typical:0";
  std::vector<Workload> workloads;
  for (const CaseSource& source : ModelCases(path, 0)) {
    if (!source.problem.empty()) {
      workloads.push_back({.name = source.name, .source = source});
    } else if (source.name.ends_with(kTypical)) {
      workloads.push_back(
          {.name = source.name.substr(0, source.name.size() - kTypical.size()), .source = source});
    }
  }
  return workloads;
}

}  // namespace lockstep::bench
