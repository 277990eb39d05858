// Reading and writing model files.
#include "models/formats/model_file.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/random.h"
#include "base/testing.h"
#include "models/formats/schema_generated.h"
#include "models/formats/tflite_reader.h"
#include "models/formats/tflite_writer.h"
#include "models/recipe/defects.h"
#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

constexpr int kAddCode = 0, kDequantizeCode = 6, kFcCode = 9, kMulCode = 18;

using flatbuffers::Offset;

std::string Save(const Bytes& bytes) {
  const std::string path = testing::TempDir() + "model.tflite";
  WriteFile(path, bytes);
  return path;
}

// A file with any number of operators, which WriteModel cannot make.
struct Graph {
  struct Extras {
    Bytes data;
    std::vector<float> scales;
    std::vector<int64_t> zero_points;
    Shape signature;
    int axis = 0;
    uint64_t offset = 0, size = 0;
    bool sparse = false, external = false, blockwise = false;
  };

  int Add(Type type, const Shape& shape, const Extras& x) {
    buffers.push_back(
        schema::CreateBufferDirect(builder, x.data.empty() ? nullptr : &x.data, x.offset, x.size));
    tensors.push_back(schema::CreateTensorDirect(
        builder, &shape, static_cast<int8_t>(type), buffers.size() - 1, "t",
        schema::CreateQuantizationDirect(builder, &x.scales, &x.zero_points, x.blockwise ? 2 : 0,
                                         x.axis),
        false, x.sparse ? schema::CreateSparsity(builder) : 0, &x.signature, false, x.external));
    return static_cast<int>(tensors.size()) - 1;
  }
  int Add(const Shape& shape) { return Add(LOCKSTEP_FLOAT32, shape, Extras()); }

  int Apply(int code, const std::vector<int>& inputs, int output) {
    const std::vector<int> outputs = {output};
    codes.push_back(schema::CreateOperatorCode(builder, static_cast<int8_t>(code)));
    operators.push_back(schema::CreateOperatorDirect(builder, codes.size() - 1, &inputs, &outputs));
    return output;
  }

  Bytes Finish(int subgraph_copies = 1) {
    const std::vector subgraphs(
        subgraph_copies, schema::CreateSubgraphDirect(builder, &tensors, {}, {}, &operators));
    builder.Finish(schema::CreateModelDirect(builder, 3, &codes, &subgraphs, "", &buffers), "TFL3");
    return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
  }

  flatbuffers::FlatBufferBuilder builder;
  std::vector<Offset<schema::Buffer>> buffers = {schema::CreateBuffer(builder)};
  std::vector<Offset<schema::Tensor>> tensors;
  std::vector<Offset<schema::OperatorCode>> codes;
  std::vector<Offset<schema::Operator>> operators;
};

std::vector<float> ValuesOfB(const ModelFile& file, int index) {
  const Array b = {.bytes = file.Load(index).Input(1)->data.value()};
  return {b.As<float>().begin(), b.As<float>().end()};
}

TEST(Writer, RoundTripsValidAndInvalidModels) {
  std::vector<Recipe> recipes = {ParseRecipe("add float32 a=?2x0 b=0 const=b")};
  for (const ModeInfo& info : kModes) {
    recipes.emplace_back(info.mode);
    for (const std::string_view defect : DefectNames(info.mode)) {
      recipes.emplace_back(info.mode).invalid = defect;
      recipes.back().layer.cells = IsElementwise(info.mode) ? 1 : 2;
    }
  }
  for (const Recipe& recipe : recipes) {
    const Model model = RecipeCase(recipe).model;
    for (const FileFormat format : {FileFormat::kTflite, FileFormat::kCircle}) {
      const Bytes bytes = WriteModel(model, format);
      EXPECT_TRUE(ReadSingleOperator(bytes) == model) << RecipeText(recipe);
      // As a file, it is a model for tflite-micro.
      const bool valid =
          recipe.invalid.empty() || (recipe.invalid == "cell-scale-range" && model.op == Op::kLstm);
      const ModelFile file(Save(bytes));
      // A simple operator with types that no mode has is left unchecked.
      if (recipe.invalid == "output-type" ||
          (recipe.invalid == "mixed-types" && model.op != Op::kAdd) ||
          (recipe.invalid == "input-count" && RowOf(model.op).since == 3)) {
        EXPECT_TRUE(file.operators().empty()) << RecipeText(recipe);
        continue;
      }
      EXPECT_EQ(file.operators().at(0).problems.empty(), valid) << RecipeText(recipe);
    }
  }
}

TEST(Writer, WritesTheConvertersVersionOrElseTheFilesOwn) {
  const auto version_in = [](const Bytes& bytes) {
    return schema::GetModel(bytes.data())->operator_codes()->Get(0)->version();
  };
  for (const auto& [recipe, version] : {std::pair{"add float16 a=2", 6},
                                        {"lstm float diagonal", 4},
                                        {"lstm hybrid-asym diagonal", 4},
                                        {"lstm hybrid-asym", 3},
                                        {"fc hybrid-sym c=2 per_channel", 12},
                                        {"fc 16x8", 11},
                                        {"fc int8 keep_num_dims", 5},
                                        {"sub int16 a=2", 5},
                                        {"dequantize int8 a=2 axis=0", 5}}) {
    Model model = RecipeCase(ParseRecipe(recipe)).model;
    EXPECT_EQ(version_in(WriteModel(model)), version) << recipe;
    model.version = 9;
    EXPECT_EQ(version_in(WriteModel(ModelFile(Save(WriteModel(model))).Load(0))), 9) << recipe;
  }
}

TEST(ModelFile, FollowsConstantsThroughDequantize) {
  Graph graph;
  const int x = graph.Add({2, 2});
  for (const int source :
       {graph.Add(LOCKSTEP_FLOAT16, {2}, {.data = {0, 0x3c, 0, 0xc1}}),
        graph.Add(LOCKSTEP_INT8, {2, 2}, {{1, 2, 3, 0xfc}, {0.5, 2}, {1, 0}, {}, /*axis=*/1})}) {
    graph.Apply(kAddCode, {x, graph.Apply(kDequantizeCode, {source}, graph.Add({}))},
                graph.Add({}));
  }
  const ModelFile file(Save(graph.Finish()));
  EXPECT_EQ(ValuesOfB(file, 1), (std::vector<float>{1, -2.5}));
  EXPECT_EQ(ValuesOfB(file, 3), (std::vector<float>{0, 4, 1, -8}));
  EXPECT_EQ(file.operators()[3].position, 3);
}

TEST(ModelFile, LeavesOtherFormsOfTheSimpleOperatorsUnchecked) {
  Graph graph;
  const int wide = graph.Add(LOCKSTEP_INT64, {2}, {}), x = graph.Add({2});
  graph.Apply(kMulCode, {wide, wide}, graph.Add(LOCKSTEP_INT64, {2}, {}));
  graph.Apply(kFcCode, {x, graph.Add(LOCKSTEP_FLOAT32, {1, 2}, {.data = {1}, .sparse = true})},
              graph.Add({1, 1}));
  graph.Apply(kMulCode, {x, x}, graph.Add({2}));
  const ModelFile file(Save(graph.Finish()));
  ASSERT_EQ(file.operators().size(), 1);
  EXPECT_EQ(file.operators()[0].position, 2);
  EXPECT_EQ(file.coverage().unchecked.size(), 2);
}

TEST(ModelFile, ReadsInt4WeightsAndNamesThoseThatItCannotRead) {
  constexpr int kTranspose = 39, kRnn = 35;
  constexpr Type kInt4{17};
  Graph graph;
  const auto rnn_with = [&](int code, Type type, const Graph::Extras& extras) {
    const int w = graph.Apply(code, {graph.Add(type, {1, 3}, extras)}, graph.Add({1, 3}));
    graph.Apply(kRnn, {graph.Add({1, 1, 3}), w}, graph.Add({1, 1, 1}));
  };
  rnn_with(kDequantizeCode, kInt4, {{0x87, 0x0f}, {0.5}, {0}});
  rnn_with(kDequantizeCode, kInt4, {.data = {0x87, 0x0f}, .blockwise = true});
  rnn_with(kDequantizeCode, LOCKSTEP_INT8, {.scales = {1}, .zero_points = {0}, .external = true});
  rnn_with(kTranspose, LOCKSTEP_FLOAT32, {.data = Bytes(12)});
  const ModelFile file(Save(graph.Finish()));
  EXPECT_TRUE(file.operators()[0].unread.empty());
  EXPECT_EQ(ValuesOfB(file, 0), (std::vector<float>{3.5, -4, -0.5}));
  EXPECT_TRUE(file.operators()[1].unread.at(0).ends_with("in blocks or by a custom scheme"));
  EXPECT_TRUE(file.operators()[2].unread.at(0).ends_with("in an external file"));
  EXPECT_TRUE(file.operators()[3].unread.at(0).starts_with("W is neither a constant"));
  const Bytes fed = WriteModel(RecipeCase(ParseRecipe("rnn float fed_weights")).model);
  EXPECT_TRUE(ModelFile(Save(fed)).operators()[0].unread.empty());
}

TEST(ModelFile, PropagatesWhatTheInterpreterOverwrites) {
  Graph graph;
  const Graph::Extras quantized = {.scales = {1}, .zero_points = {0}};
  const int x = graph.Add(LOCKSTEP_INT8, {1, 1},
                          {.scales = {1}, .zero_points = {0}, .signature = {kUnknown, kUnknown}});
  const int y = graph.Add(LOCKSTEP_INT8, {3}, quantized);
  const int sum = graph.Apply(kAddCode, {x, y}, graph.Add(LOCKSTEP_FLOAT32, {}, quantized));
  graph.Apply(kAddCode, {sum, y}, graph.Add(LOCKSTEP_INT8, {}, quantized));
  const ModelFile file(Save(graph.Finish()));
  EXPECT_EQ(file.operators()[0].stored_outputs.at(0), (Inferred{LOCKSTEP_FLOAT32, {}}));
  EXPECT_EQ(file.operators()[0].model.Input(0)->shape, (Shape{1, 3}));
  EXPECT_TRUE(file.operators()[1].problems.empty());
  EXPECT_EQ(InferStatic(file.Load(1)).at(0), (Inferred{LOCKSTEP_INT8, {kUnknown, 3}}));
}

TEST(ModelFile, ReadsBuffersBehindTheFlatbuffer) {
  Graph graph;
  const int b = graph.Add(LOCKSTEP_FLOAT32, {1}, {.offset = 1001, .size = 6});
  graph.Apply(kAddCode, {graph.Add({1}), b}, graph.Add({1}));
  Bytes bytes = graph.Finish();
  EXPECT_TRUE(Refuses([&] { ModelFile{Save(bytes)}; }, "past its end"));
  bytes.resize(1001);
  bytes.insert(bytes.end(), {0, 0, 0x40, 0x40, 9, 9});
  EXPECT_EQ(ValuesOfB(ModelFile(Save(bytes)), 0), std::vector<float>{3});
}

TEST(ModelFile, ExplainsSpecialStorageAndSkipsCirclesOwnOperators) {
  Graph graph;
  const int x = graph.Add({1});
  graph.Apply(-2, {x, x}, graph.Add({1}));
  graph.Apply(kAddCode, {x, graph.Add(LOCKSTEP_FLOAT32, {9}, {.data = {1}, .sparse = true})},
              graph.Add({1}));
  graph.Apply(kAddCode, {x, graph.Add(LOCKSTEP_FLOAT32, {9}, {.external = true})}, graph.Add({1}));
  const ModelFile file(Save(graph.Finish()));
  ASSERT_EQ(file.operators().size(), 2u);
  EXPECT_TRUE(file.operators()[0].problems.at(0).starts_with("the data of b is sparse"));
  EXPECT_TRUE(file.operators()[1].problems.at(0).starts_with("the data of b is in an external"));
}

TEST(ModelFile, NamesTheFormsOfTheSingleStepLstmThatItDoesNotCheck) {
  const auto left_out = [](const Bytes& bytes) {
    const ModelFile file(Save(bytes));
    EXPECT_TRUE(file.operators().empty());
    EXPECT_TRUE(file.coverage().unchecked.at(0).recurrent);
    return file.coverage().among;
  };
  const auto lstm = [](schema::LstmKernel kernel, bool sparse) {
    Graph graph;
    const std::vector<int> inputs = {graph.Add({1, 16}),
                                     graph.Add(LOCKSTEP_INT8, {1, 16}, {.sparse = sparse})};
    graph.codes.push_back(
        schema::CreateOperatorCode(graph.builder, RowOf(Op::kLstmStep).schema_code));
    graph.operators.push_back(schema::CreateOperatorDirect(
        graph.builder, 0, &inputs, nullptr, schema::Options::LstmStepOptions,
        schema::CreateLstmStepOptions(graph.builder, 0, 0, 0, kernel).Union()));
    return graph.Finish();
  };
  EXPECT_EQ(left_out(lstm(schema::LstmKernel::Basic, false)), "1 LSTM with the BASIC kernel");
  EXPECT_EQ(left_out(lstm(schema::LstmKernel::Full, true)), "1 LSTM with sparse weights");
  Model model = RecipeCase(ParseRecipe("lstm-step int8")).model;
  model.intermediates.resize(12, model.intermediates[0]);
  EXPECT_EQ(left_out(WriteModel(model)), "1 LSTM in 8x8->8 integers");
}

TEST(ModelFile, RefusesSmallFilesThatUnfoldIntoVastModels) {
  const auto unfold = [](const Shape& shape, const Bytes& data, int operators, int subgraphs) {
    Graph graph;
    const int x = graph.Add(LOCKSTEP_FLOAT32, shape, {.data = data});
    graph.Apply(kAddCode, {x, x}, graph.Add({}));
    graph.operators.resize(operators, graph.operators[0]);
    ModelFile{Save(graph.Finish(subgraphs))};
  };
  EXPECT_TRUE(Refuses([&] { unfold({1 << 16}, Bytes(1 << 18), 50000, 1); }, "past the limit"));
  EXPECT_TRUE(Refuses([&] { unfold(Shape(1 << 16, 1), {}, 50000, 1); }, "past the limit"));
  EXPECT_TRUE(Refuses([&] { unfold({}, {}, 70000, 1); }, "past the limit of 65536"));
  EXPECT_TRUE(Refuses([&] { unfold({}, {}, 50000, 50000); }, "verifier"));
}

TEST(ModelFile, NamesTheFileAndTheCause) {
  const Bytes model = ReadFile("models/samples/lstm_int8.tflite", 1 << 20);
  const std::pair<Bytes, const char*> rows[] = {
      {{}, "model.tflite: the file is empty"},
      {{model.begin(), model.begin() + 6}, "model.tflite: the file is truncated"},
      {{model.begin(), model.end() - 100}, "model.tflite: the file is truncated"},
      {Bytes(100, 'x'), "model.tflite: not a .tflite or .circle model"}};
  for (const auto& [bytes, cause] : rows) {
    EXPECT_TRUE(Refuses([&] { ModelFile{Save(bytes)}; }, cause));
  }
  EXPECT_TRUE(Refuses([] { ModelFile{"models"}; }, "models: it is a folder"));
  EXPECT_TRUE(Refuses([] { ModelFile{"/dev/zero"}; }, "/dev/zero: it is a device"));
  EXPECT_TRUE(Refuses([] { ModelFile{"absent.tflite"}; }, "absent.tflite: No such file"));
  const std::string large = Save(model);
  std::filesystem::resize_file(large, uint64_t{3} << 30);
  EXPECT_TRUE(Refuses([&] { ModelFile{large}; }, "the limit is"));
  std::filesystem::remove(large);
}

TEST(ModelFile, ReadsOrRefusesEveryDamagedCopy) {
  Random random(1);
  int refused = 0, invalid = 0;
  for (const char* recipe : {"lstm int8 b=1 t=1 i=1 c=1 o=1 layer_norm", "add int8 a=?2 b=1",
                             "birnn float t=?2 aux aux_i=2 merge_outputs", "lstm-step float"}) {
    const Bytes model = WriteModel(RecipeCase(ParseRecipe(recipe)).model);
    for (int round = 0; round < 1000; ++round) {
      Bytes bytes = model;
      bytes[random.Between(8, std::ssize(bytes) - 1)] = random.Pick({0, 1, 2, 4, 127, 128, 255});
      try {
        const ModelFile file(Save(bytes));
        for (int index = 0; index < std::ssize(file.operators()); ++index) {
          invalid += !file.operators()[index].problems.empty();
          file.Load(index);
        }
      } catch (const InputError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 100);
  EXPECT_GT(invalid, 100);
}

TEST(Writer, WritesWhatIsEmptyAsTheConverterDoes) {
  const Bytes bytes = WriteModel(RecipeCase(ParseRecipe("add int16-plain a=0 b=0 const=b")).model);
  const schema::Model& root = *schema::GetModel(bytes.data());
  for (const schema::Tensor* tensor : *root.subgraphs()->Get(0)->tensors()) {
    ASSERT_NE(tensor->quantization(), nullptr);
    EXPECT_EQ(tensor->quantization()->scale(), nullptr);
  }
  ASSERT_NE(root.buffers()->Get(1)->data(), nullptr);
  EXPECT_EQ(root.buffers()->Get(1)->data()->size(), 0);
}

}  // namespace
}  // namespace lockstep
