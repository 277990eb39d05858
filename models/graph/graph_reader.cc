#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/error.h"
#include "models/formats/tflite_file.h"
#include "models/graph/graph.h"

namespace lockstep {
namespace {

// The options are numbers, but in these tables. A digit is the width of a list's elements.
constexpr std::pair<int, std::string_view> kListsInOptions[] = {
    {3, ".44"},     // CONCAT_EMBEDDINGS
    {8, ".....1"},  // FULLY_CONNECTED
    {17, "4"},      // RESHAPE
    {30, "4"},      // SQUEEZE
    {111, "11"},    // VAR_HANDLE
    {115, "4"},     // BUCKETIZE
};

int WidthOfList(int tag, size_t id) {
  for (const auto& [known, fields] : kListsInOptions) {
    if (known == tag && id < fields.size() && fields[id] != '.') return fields[id] - '0';
  }
  return 0;
}

class GraphReader {
 public:
  explicit GraphReader(std::span<const uint8_t> bytes) : bytes_(bytes), file_(bytes) {}

  Graph Read() && {
    Graph graph = {.format = file_.is_circle() ? FileFormat::kCircle : FileFormat::kTflite};
    for (const schema::Subgraph* stored : *file_.root().subgraphs()) {
      Subgraph subgraph = {.inputs = Indices(*stored, stored->inputs()),
                           .outputs = Indices(*stored, stored->outputs())};
      for (int index = 0; index < SizeOf(stored->tensors()); ++index)
        subgraph.Add(ReadTensor(TensorAt(*stored, index)));
      for (int position = 0; position < SizeOf(stored->operators()); ++position) {
        Node& node = subgraph.nodes.emplace_back(ReadNode(*stored, position));
        node.subgraph = static_cast<int>(graph.subgraphs.size());
      }
      graph.subgraphs.push_back(std::move(subgraph));
    }
    return graph;
  }

 private:
  size_t PlaceOf(const void* table) const {
    return static_cast<const uint8_t*>(table) - bytes_.data();
  }

  Bytes Take(uint64_t start, uint64_t size) {
    if (start > bytes_.size() || size > bytes_.size() - start)
      throw InputError("the file is truncated: an operator's options lie past its end");
    file_.Spend(static_cast<int64_t>(size));
    const std::span part = bytes_.subspan(start, size);
    return {part.begin(), part.end()};
  }

  template <typename T>
  T Number(uint64_t start) {
    return flatbuffers::ReadScalar<T>(Take(start, sizeof(T)).data());
  }

  std::vector<int> Indices(const schema::Subgraph& subgraph,
                           const flatbuffers::Vector<int32_t>* stored, bool may_be_absent = false) {
    std::vector<int> indices = file_.Copy(stored);
    for (const int index : indices) {
      if (index != kAbsent || !may_be_absent) TensorAt(subgraph, index);
    }
    return indices;
  }

  GraphTensor ReadTensor(const schema::Tensor& stored) {
    GraphTensor tensor = {file_.ReadTensor(stored, /*with_data=*/false)};
    if (file_.SpecialStorage(stored)) tensor.kept_table = PlaceOf(&stored);
    const std::span<const uint8_t> data =
        tensor.kept_table ? file_.DataOf(stored) : file_.ValuesOf(stored);
    if (data.empty()) return tensor;
    tensor.is_outside = SizeOf(file_.root().buffers()->Get(stored.buffer())->data()) == 0;
    SharedArray& constant = constants_[{stored.buffer(), tensor.type, tensor.shape}];
    if (!constant)
      constant = Shared({tensor.type, tensor.shape, Take(PlaceOf(data.data()), data.size())});
    tensor.constant = constant;
    return tensor;
  }

  // No schema is needed for a number: it reaches no further than to the next one.
  std::vector<Field> ReadOptions(int tag, size_t table) {
    const size_t offsets = table - Number<int32_t>(table);
    std::map<size_t, int> ids = {{Number<uint16_t>(offsets + 2), kAbsent}};  // by their place
    for (size_t at = 4; at < Number<uint16_t>(offsets); at += 2) {
      if (const size_t place = Number<uint16_t>(offsets + at))
        ids[place] = static_cast<int>(at - 4) / 2;
    }
    std::vector<Field> fields;
    for (auto entry = ids.begin(); entry->second != kAbsent && std::next(entry) != ids.end();
         ++entry) {
      const size_t start = table + entry->first, room = std::next(entry)->first - entry->first;
      if (const int width = WidthOfList(tag, entry->second)) {
        const size_t list = start + Number<uint32_t>(start);
        fields.push_back(
            {entry->second, width, Take(list + 4, uint64_t{Number<uint32_t>(list)} * width), true});
      } else {
        const size_t size = std::min({std::bit_floor(room), start & -start, sizeof(int64_t)});
        fields.push_back({entry->second, static_cast<int>(size), Take(start, size)});
      }
    }
    return fields;
  }

  Node ReadNode(const schema::Subgraph& subgraph, int position) {
    const schema::Operator& op = *subgraph.operators()->Get(position);
    file_.Spend(sizeof(Node));
    Node node = {.name = file_.NameOf(op),
                 .inputs = Indices(subgraph, op.inputs(), /*may_be_absent=*/true),
                 .outputs = Indices(subgraph, op.outputs()),
                 .intermediates = Indices(subgraph, op.intermediates()),
                 .custom_options = file_.Copy(op.custom_options()),
                 .position = position};
    const schema::OperatorCode& code = *file_.root().operator_codes()->Get(op.opcode_index());
    file_.Spend(SizeOf<char>(code.custom_code()));
    node.code = {code.short_code(), code.code(), code.version(),
                 flatbuffers::GetString(code.custom_code())};
    if (op.large_custom_options_offset() > 1)
      node.custom_options = Take(op.large_custom_options_offset(), op.large_custom_options_size());
    if (op.options()) {
      node.options_tag = static_cast<uint8_t>(op.options_type());
      node.options = ReadOptions(node.options_tag, PlaceOf(op.options()));
    }
    if (op.stablehlo()) {
      node.stablehlo_tag = static_cast<uint8_t>(op.stablehlo_type());
      node.kept_table = PlaceOf(op.stablehlo());
    }
    if (const auto* loop = op.stablehlo_as_WhileOptions())
      node.stablehlo_callees = {loop->condition(), loop->body()};
    if (const auto* call = op.stablehlo_as_CompositeOptions())
      node.stablehlo_callees = {call->callee()};
    for (const int callee : node.Callees()) {
      if (callee < 0 || callee >= SizeOf(file_.root().subgraphs()))
        throw InputError(fmt::format("subgraph {} does not exist", callee));
    }
    return node;
  }

  const std::span<const uint8_t> bytes_;
  TfliteFile file_;
  std::map<std::tuple<uint32_t, Type, Shape>, SharedArray> constants_;
};

}  // namespace

Graph ReadGraph(std::shared_ptr<const ModelFile> file) {
  Graph graph = GraphReader(file->bytes()).Read();
  graph.source = std::move(file);
  return graph;
}

}  // namespace lockstep
