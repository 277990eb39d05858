#include <algorithm>
#include <map>

#include "models/formats/tflite_file.h"
#include "models/formats/tflite_tables.h"
#include "models/graph/graph.h"

namespace lockstep {
namespace {

using flatbuffers::Offset;

class GraphWriter {
 public:
  explicit GraphWriter(const Graph& graph) : graph_(graph), buffers_(builder_, graph.file_style) {}

  Bytes Write() && {
    if (graph_.HasKeptTables()) WriteSource();
    Tables<schema::Subgraph> subgraphs;
    for (const Subgraph& subgraph : graph_.subgraphs) subgraphs.push_back(WriteSubgraph(subgraph));
    Bytes file = FinishModel(builder_, graph_.format, codes_, subgraphs, buffers_.tables);
    buffers_.AppendOutside(file);
    return file;
  }

 private:
  // A kept tensor names its buffer by the source's index, so those places are left free.
  void WriteSource() {
    const std::span<const uint8_t> source = graph_.source->bytes();
    builder_.PreAlign(source.size(), kBufferAlignment);
    builder_.TrackMinAlign(kBufferAlignment);
    builder_.PushBytes(source.data(), source.size());
    source_start_ = builder_.GetSize();
    const int stored = SizeOf(schema::GetModel(source.data())->buffers());
    buffers_.tables.resize(std::max(stored, 1), Offset(buffers_.tables[0]));
  }

  // The builder counts from the file's end.
  flatbuffers::uoffset_t Kept(size_t table) const { return table ? source_start_ - table : 0; }

  uint32_t BufferOf(const GraphTensor& tensor) {
    if (!tensor.constant) return 0;
    uint32_t& index = buffer_indices_[tensor.constant.get()];
    if (index == 0) index = buffers_.Add(tensor.constant->bytes, tensor.is_outside);
    return index;
  }

  Offset<schema::Tensor> TableOf(const GraphTensor& tensor) {
    if (!tensor.kept_table)
      return WriteTensor(builder_, tensor, BufferOf(tensor), true, graph_.file_style);
    const auto& stored =
        reinterpret_cast<const schema::Tensor&>(graph_.source->bytes()[tensor.kept_table]);
    if (tensor.constant)
      buffers_.tables[stored.buffer()] = WriteBuffer(builder_, tensor.constant->bytes);
    return Kept(tensor.kept_table);
  }

  // With a zero after it, so that it may be a string too.
  Offset<void> WriteList(const Field& field) {
    builder_.PreAlign<uint32_t>(field.bytes.size() + 1);
    builder_.Pad(1);
    builder_.PushBytes(field.bytes.data(), field.bytes.size());
    return builder_.PushElement<uint32_t>(field.bytes.size() / field.width);
  }

  Offset<void> WriteOptions(const Node& node) {
    std::map<int, Offset<void>> lists;
    for (const Field& field : node.options) {
      if (field.is_list) lists[field.id] = WriteList(field);
    }
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (const Field& field : node.options) {
      const flatbuffers::voffset_t place = flatbuffers::FieldIndexToOffset(field.id);
      if (field.is_list) {
        builder_.AddOffset(place, lists[field.id]);
        continue;
      }
      builder_.Align(field.width);
      builder_.PushBytes(field.bytes.data(), field.width);
      builder_.TrackField(place, builder_.GetSize());
    }
    return builder_.EndTable(start);
  }

  // Without a table, each option is zero.
  bool IsBare(const Node& node) const {
    return graph_.file_style == FileStyle::kNoOptions &&
           std::ranges::all_of(node.options, [](const Field& field) {
             return field.bytes == Bytes(field.bytes.size());
           });
  }

  Offset<schema::Operator> WriteNode(const Node& node) {
    const auto [entry, is_new] = code_indices_.try_emplace(node.code, codes_.size());
    const auto& [short_code, code, version, custom] = node.code;
    if (is_new)
      codes_.push_back(WriteCode(builder_, short_code, code, version, custom, graph_.file_style));
    const auto inputs = builder_.CreateVector(node.inputs);
    const auto outputs = builder_.CreateVector(node.outputs);
    const auto intermediates = UnlessEmpty(builder_, node.intermediates);
    const auto custom_options = UnlessEmpty(builder_, node.custom_options);
    const uint8_t tag = IsBare(node) ? 0 : node.options_tag;
    const auto options = tag == 0 ? 0 : WriteOptions(node);
    return schema::CreateOperator(
        builder_, entry->second, inputs, outputs, schema::Options{tag}, options, custom_options,
        intermediates, 0, 0, schema::StablehloOptions{node.stablehlo_tag}, Kept(node.kept_table));
  }

  Offset<schema::Subgraph> WriteSubgraph(const Subgraph& subgraph) {
    Tables<schema::Tensor> tensors;
    for (const GraphTensor& tensor : subgraph.tensors) tensors.push_back(TableOf(tensor));
    Tables<schema::Operator> operators;
    for (const Node& node : subgraph.nodes) operators.push_back(WriteNode(node));
    return schema::CreateSubgraphDirect(builder_, &tensors, &subgraph.inputs, &subgraph.outputs,
                                        &operators, &subgraph == &graph_.main() ? "main" : "");
  }

  const Graph& graph_;
  flatbuffers::FlatBufferBuilder builder_;
  flatbuffers::uoffset_t source_start_ = 0;
  Buffers buffers_;
  Tables<schema::OperatorCode> codes_;
  std::map<const Array*, uint32_t> buffer_indices_;
  std::map<OperatorCode, uint32_t> code_indices_;
};

}  // namespace

Bytes WriteGraph(const Graph& graph) { return GraphWriter(graph).Write(); }

}  // namespace lockstep
