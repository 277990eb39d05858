#include <gtest/gtest.h>

#include <algorithm>

#include "base/files.h"
#include "base/random.h"
#include "base/testing.h"
#include "models/graph/edits.h"
#include "models/graph/layers.h"

namespace lockstep {
namespace {

Graph Sample(const std::string& name) {
  return ReadGraph(std::make_shared<const ModelFile>("models/samples/" + name + ".tflite"));
}

Graph Reread(Bytes file) {
  return ReadGraph(std::make_shared<const ModelFile>("", std::move(file)));
}

FlatGraph Flat(const Graph& graph, int64_t max_nodes = kMaxFlatNodes) {
  const Oracle none = [](const FlatGraph&) -> FrameValues { throw CannotUnfold("no values"); };
  return Flatten(graph, {}, none, max_nodes);
}

int64_t Count(const Subgraph& subgraph, const std::string& name) {
  return std::ranges::count(subgraph.nodes, name, &Node::name);
}

// The owners of the activations in one step, in the order of their running.
std::vector<std::string_view> Gates(const FlatGraph& flat, const Layers& layers, int step) {
  std::vector<std::string_view> owners;
  for (size_t node = 0; node < layers.parts.size(); ++node) {
    const std::string& name = flat.main().nodes[node].name;
    if (layers.parts[node].step == step && (name == "LOGISTIC" || name == "TANH"))
      owners.push_back(layers.parts[node].owner);
  }
  return owners;
}

TEST(Graph, IsWrittenAsItWasRead) {
  for (const char* name : {"gru_loop_float", "gru_step_int8", "lstm_stateful_float", "lstm_int8"}) {
    const Graph graph = Sample(name), again = Reread(WriteGraph(graph));
    ASSERT_EQ(graph.source->operators().size(), again.source->operators().size());
    for (int index = 0; index < std::ssize(graph.source->operators()); ++index)
      EXPECT_EQ(graph.source->Load(index), again.source->Load(index)) << name << index;
    for (size_t position = 0; position < graph.main().nodes.size(); ++position) {
      const Node &before = graph.main().nodes[position], &after = again.main().nodes[position];
      EXPECT_EQ(before.Callees(), after.Callees());
      for (const Field& field : before.options)
        EXPECT_EQ(before.Option(field.id), after.Option(field.id));
    }
  }
}

TEST(Graph, KeepsAConstantBehindTheFlatbuffer) {
  Graph graph = Sample("gru_step_int8");
  const int weights = graph.main().nodes[0].inputs[1];
  graph.main().tensors[weights].is_outside = true;
  const Bytes file = WriteGraph(graph), &codes = graph.main().tensors[weights].constant->bytes;
  EXPECT_TRUE(std::equal(codes.rbegin(), codes.rend(), file.rbegin()));
  const GraphTensor again = Reread(file).main().tensors[weights];
  EXPECT_TRUE(again.is_outside);
  EXPECT_EQ(again.constant->bytes, codes);
}

TEST(FlatGraph, HasEachPassAndCarriesEachVariable) {
  const FlatGraph flat = Flat(Sample("lstm_stateful_float"));
  EXPECT_EQ(flat.graph.subgraphs.size(), 1);
  EXPECT_EQ(Count(flat.main(), "SPLIT"), 4);
  EXPECT_EQ(Count(flat.main(), "LOGICAL_AND"), 5);
  EXPECT_EQ(Count(flat.main(), "WHILE") + Count(flat.main(), "READ_VARIABLE"), 0);
  std::vector<std::string> carried;
  for (const Feed& feed : flat.stream.feeds) {
    if (feed.carried_from != kAbsent)
      carried.push_back(flat.main().nodes[Producers(flat.main())[feed.carried_from]].name);
  }
  EXPECT_EQ(carried, (std::vector<std::string>{"MUL", "ADD"}));  // h and c
}

TEST(FlatGraph, RefusesALoopWithoutEnd) {
  Graph graph = Sample("gru_loop_float");
  Subgraph& body = graph.subgraphs[2];
  std::copy_n(body.inputs.begin(), 2, body.outputs.begin());
  EXPECT_TRUE(Refuses([&] { Flat(graph, 1000); }, "past the limit of 1000 operators"));
  graph.main().nodes[1].SetCallees({1, 0});
  EXPECT_TRUE(Refuses([&] { Flat(graph); }, "call each other without end"));
}

TEST(Layers, NameEachStepAndGate) {
  const FlatGraph lstm = Flat(Sample("lstm_unrolled_int8")), gru = Flat(Sample("gru_loop_float"));
  const Layers of_lstm = FindLayers(lstm), of_gru = FindLayers(gru);
  ASSERT_EQ(of_lstm.list.size(), 2);
  EXPECT_EQ(of_lstm.list[0].name, "LSTM layer 1");
  EXPECT_EQ(of_lstm.list[0].steps.size(), 4);
  EXPECT_EQ(of_lstm.list[1].name, "#0.55 FULLY_CONNECTED");
  // Keras splits the gates' arguments in the order i, f, g, o, and runs o before g.
  EXPECT_EQ(Gates(lstm, of_lstm, 3), (std::vector<std::string_view>{
                                         "the input gate's", "the forget gate's",
                                         "the output gate's", "the cell gate's", "the output's"}));
  EXPECT_EQ(of_gru.list[0].name, "GRU layer 1");
  EXPECT_EQ(
      Gates(gru, of_gru, 2),
      (std::vector<std::string_view>{"the update gate's", "the reset gate's", "the candidate's"}));
}

TEST(Edits, FeedWhatIsCutAndDropWhatIsUnused) {
  const Graph graph = Sample("gru_loop_float");
  const ValueSource zeros = [&](int subgraph, int index) {
    const GraphTensor& tensor = graph.subgraphs[subgraph].tensors[index];
    return std::vector{Shared(Array::Zeros(tensor.type, tensor.shape))};
  };
  const Draft whole = {graph, {1, {{graph.main().inputs[0], zeros(0, graph.main().inputs[0])}}}};
  const Draft head = WithoutNodes(whole, {{{0, 0}, {0, 1}, {0, 2}}}, zeros).value();
  EXPECT_EQ(head.NodeCount(), 1);
  EXPECT_EQ(head.graph.subgraphs.size(), 1);
  EXPECT_EQ(head.graph.main().tensors.size(), 4);
  ASSERT_EQ(head.stream.feeds.size(), 1);
  EXPECT_EQ(head.stream.feeds[0].values[0]->shape, (Shape{1, 8}));
  EXPECT_FALSE(WithoutOutput(head, 0));
}

// For the sanitizers: whatever is read can be unrolled and written, or is refused.
TEST(Graph, SurvivesDamage) {
  const Bytes file = ReadFile("models/samples/lstm_stateful_float.tflite", kMaxFileBytes);
  Random random(1);
  int refused = 0, unrolled = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    Bytes damaged = file;
    for (int count = 0; count < 4; ++count)
      damaged[random.Between(0, std::ssize(file) - 1)] = random.Pick({0, 1, 2, 4, 9, 255});
    try {
      const FlatGraph flat = Flat(Reread(damaged), 1000);
      FindLayers(flat);
      WriteGraph(flat.graph);
      ++unrolled;
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
  EXPECT_GT(unrolled, 100);
}

}  // namespace
}  // namespace lockstep
