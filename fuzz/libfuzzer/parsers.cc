// Each parser that we wrote, followed by whatever trusts its result.
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "conformance/judge/judge.h"
#include "conformance/targets/protocol/conversation.h"
#include "conformance/targets/worker/port_server.h"
#include "fuzz/libfuzzer/fuzzers.h"
#include "models/formats/model_file.h"
#include "models/formats/npy.h"
#include "models/formats/tflite_reader.h"
#include "models/graph/layers.h"
#include "models/ops/sizes.h"
#include "models/ops/validate.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep {
namespace {

constexpr int64_t kQuickElements = 5000;

constexpr std::string_view kRecipes[] = {
    "lstm float b=2 t=?2 i=3 c=2 o=2 cifg peephole proj_bias layer_norm calls=warm,resize",
    "lstm int8 b=1 t=2 i=2 c=3 o=2 time_major peephole layer_norm cell_clip=0.5 cell_scale=-11",
    "lstm 16x8 b=1 t=1 i=2 c=2 values=extremes scales=pot",
    "lstm hybrid-u8-sym b=1 t=1 i=2 c=2 diagonal inputs20 fed_weights calls=run,weights,reset",
    "rnn hybrid-asym b=?2 t=2 i=3 c=2 act=relu6 memory=odd seed=7",
    "add int8 a=2x1x3 b=?4x3 act=relu zeros=mixed",
    "add int16-shift a=5 b=5 const=b scales=far",
    "add float16 a=2x2 b=scalar in_place=a values=nonfinite",
    "add int64 a=3 same",
    "add uint8 a=2x3 b=2x3 invalid=shapes",
};

std::vector<Case> SeedCases() {
  std::vector<Case> cases;
  for (const std::string_view recipe : kRecipes) cases.push_back(RecipeCase(ParseRecipe(recipe)));
  return cases;
}

bool IsQuick(const Model& model) {
  int64_t elements = ElementCount(InferConcrete(model).at(0).shape);
  for (const Tensor& tensor : model.tensors) {
    elements = std::max(elements, ElementCount(tensor.shape));
  }
  return elements <= kQuickElements;
}

// Whatever passes validation must be safe to compute.
void UseModel(const Model& model) {
  InferStatic(model);
  if (Validate(model).empty() && IsQuick(model)) Expect({.model = model, .calls = {{}}}, {});
}

void UseGraph(const std::shared_ptr<const ModelFile>& file) try {
  constexpr int kQuickNodes = 1000;
  const Graph graph = ReadGraph(file);
  for (const Subgraph& subgraph : graph.subgraphs) {
    for (const GraphTensor& tensor : subgraph.tensors) {
      if (ElementCount(tensor.shape) > kQuickElements) return;
    }
  }
  WriteGraph(graph);
  const Oracle knows_nothing = [](const FlatGraph& so_far) { return so_far.Start(0, nullptr); };
  const FlatGraph flat = Flatten(graph, {}, knows_nothing, kQuickNodes);
  FindLayers(flat);
  WriteGraph(flat.graph);
} catch (const InputError&) {
  // Its operators may yet be cut out.
}

void RunModel(Input input) {
  static const int file = memfd_create("model", 0);
  AbortUnless(ftruncate(file, 0) == 0 && pwrite(file, input.data(), input.size(), 0) >= 0, "memfd");
  const auto shared = std::make_shared<const ModelFile>("/proc/self/fd/" + std::to_string(file));
  const ModelFile& whole = *shared;
  UseGraph(shared);
  for (int index = 0; index < std::ssize(whole.operators()); ++index) {
    const FileOperator& op = whole.operators()[index];
    if (op.problems.empty() && IsQuick(op.model)) UseModel(whole.Load(index));
  }
  UseModel(ReadSingleOperator(input));
}

std::vector<Bytes> ModelSeeds() {
  std::vector<Bytes> seeds;
  for (const Case& test : SeedCases()) {
    seeds.push_back(
        WriteModel(test.model, seeds.size() % 3 ? FileFormat::kTflite : FileFormat::kCircle));
  }
  return seeds;
}

void RunRecipe(Input input) {
  const Recipe recipe = ParseRecipe({reinterpret_cast<const char*>(input.data()), input.size()});
  const std::string text = RecipeText(recipe);
  try {
    AbortUnless(ParseRecipe(text) == recipe, text + " does not round-trip");
    if (Work(recipe) > 10 * kQuickElements) return;
    const bool valid = Expect(RecipeCase(recipe), {}).valid;
    AbortUnless(valid == recipe.invalid.empty(), text + " is not as valid as it says");
  } catch (const InputError& error) {
    AbortUnless(false, text + " was taken and then refused: " + error.what());
  }
}

std::vector<Bytes> RecipeSeeds() {
  std::vector<Bytes> seeds;
  for (const std::string_view recipe : kRecipes) seeds.emplace_back(recipe.begin(), recipe.end());
  return seeds;
}

void RunNpy(Input input) {
  const Array array = DecodeNpy(input);
  AbortUnless(array.size() * TypeSize(array.type) == std::ssize(array.bytes), "the size is wrong");
  AbortUnless(DecodeNpy(EncodeNpy(array)) == array, "it does not round-trip");
}

std::vector<Bytes> NpySeeds() {
  std::vector<Bytes> seeds;
  for (const Case& test : SeedCases()) seeds.push_back(EncodeNpy(test.calls[0].writes[0].value));
  return seeds;
}

// The first byte says which case the rest answers, or that it is a greeting.
void RunMessage(Input input) {
  static const std::vector<Case> cases = SeedCases();
  if (input.empty()) return;
  const Bytes message(input.begin() + 1, input.end());
  if (input[0] >= cases.size()) return static_cast<void>(ParseGreeting(message));
  const Case& test = cases[input[0]];
  const Outcome outcome = Conversation(test).ParseResponse(message);
  Judge(test, Expect(test, {}), outcome, {});
}

std::vector<Bytes> MessageSeeds() {
  PortServer server(*reference::Port());
  std::vector<Bytes> seeds;
  for (const Case& test : SeedCases()) {
    seeds.push_back(server.Respond(Conversation(test).Request()));
  }
  seeds.push_back(server.Greeting());
  for (size_t index = 0; index < seeds.size(); ++index) {
    seeds[index].insert(seeds[index].begin(), static_cast<uint8_t>(index));
  }
  return seeds;
}

}  // namespace

std::vector<Fuzzer> ParserFuzzers() {
  return {{"model", RunModel, ModelSeeds},
          {"recipe", RunRecipe, RecipeSeeds},
          {"npy", RunNpy, NpySeeds},
          {"message", RunMessage, MessageSeeds}};
}

}  // namespace lockstep
