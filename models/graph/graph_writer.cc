#include <map>

#include "models/formats/tflite_file.h"
#include "models/formats/tflite_tables.h"
#include "models/graph/graph.h"

namespace lockstep {
namespace {

using flatbuffers::Offset;

class GraphWriter {
 public:
  explicit GraphWriter(const Graph& graph) : graph_(graph) {}

  Bytes Write() && {
    buffers_ = {schema::CreateBuffer(builder_)};
    if (graph_.HasKeptTables()) WriteSource();
    Tables<schema::Subgraph> subgraphs;
    for (const Subgraph& subgraph : graph_.subgraphs) subgraphs.push_back(WriteSubgraph(subgraph));
    Bytes file = FinishModel(builder_, graph_.format, codes_, subgraphs, buffers_);
    AppendOutside(file);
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
    buffers_.resize(std::max(stored, 1), Offset(buffers_[0]));
  }

  // The builder counts from the file's end.
  flatbuffers::uoffset_t Kept(size_t table) const { return table ? source_start_ - table : 0; }

  uint32_t BufferOf(const GraphTensor& tensor) {
    if (!tensor.constant) return 0;
    const auto [entry, is_new] =
        buffer_indices_.try_emplace(tensor.constant.get(), buffers_.size());
    if (!is_new) return entry->second;
    const Bytes& data = tensor.constant->bytes;
    if (tensor.is_outside) outside_.emplace_back(entry->second, &data);
    buffers_.push_back(tensor.is_outside
                           ? schema::CreateBuffer(builder_, 0, /*offset=*/1, data.size())
                           : WriteBuffer(builder_, data));
    return entry->second;
  }

  Offset<schema::Tensor> TableOf(const GraphTensor& tensor) {
    if (!tensor.kept_table) return WriteTensor(builder_, tensor, BufferOf(tensor), true);
    const auto& stored =
        reinterpret_cast<const schema::Tensor&>(graph_.source->bytes()[tensor.kept_table]);
    if (tensor.constant) buffers_[stored.buffer()] = WriteBuffer(builder_, tensor.constant->bytes);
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
    if (node.options_tag == 0) return 0;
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

  Offset<schema::Operator> WriteNode(const Node& node) {
    const auto [entry, is_new] = code_indices_.try_emplace(node.code, codes_.size());
    const auto& [short_code, code, version, custom] = node.code;
    if (is_new) {
      codes_.push_back(schema::CreateOperatorCodeDirect(
          builder_, short_code, custom.empty() ? nullptr : custom.c_str(), version, code));
    }
    const auto inputs = builder_.CreateVector(node.inputs);
    const auto outputs = builder_.CreateVector(node.outputs);
    const auto intermediates = UnlessEmpty(builder_, node.intermediates);
    const auto custom_options = UnlessEmpty(builder_, node.custom_options);
    const auto options = WriteOptions(node);
    return schema::CreateOperator(builder_, entry->second, inputs, outputs,
                                  schema::Options{node.options_tag}, options, custom_options,
                                  intermediates, 0, 0, schema::StablehloOptions{node.stablehlo_tag},
                                  Kept(node.kept_table));
  }

  Offset<schema::Subgraph> WriteSubgraph(const Subgraph& subgraph) {
    Tables<schema::Tensor> tensors;
    for (const GraphTensor& tensor : subgraph.tensors) tensors.push_back(TableOf(tensor));
    Tables<schema::Operator> operators;
    for (const Node& node : subgraph.nodes) operators.push_back(WriteNode(node));
    return schema::CreateSubgraphDirect(builder_, &tensors, &subgraph.inputs, &subgraph.outputs,
                                        &operators, &subgraph == &graph_.main() ? "main" : "");
  }

  void AppendOutside(Bytes& file) const {
    for (const auto& [index, data] : outside_) {
      file.resize(file.size() + flatbuffers::PaddingBytes(file.size(), kBufferAlignment));
      const schema::Buffer* buffer = schema::GetModel(file.data())->buffers()->Get(index);
      const_cast<flatbuffers::Table*>(reinterpret_cast<const flatbuffers::Table*>(buffer))
          ->SetField<uint64_t>(schema::Buffer::VT_OFFSET, file.size());
      file.insert(file.end(), data->begin(), data->end());
    }
  }

  const Graph& graph_;
  flatbuffers::FlatBufferBuilder builder_;
  flatbuffers::uoffset_t source_start_ = 0;
  Tables<schema::Buffer> buffers_;
  Tables<schema::OperatorCode> codes_;
  std::map<const Array*, uint32_t> buffer_indices_;
  std::map<OperatorCode, uint32_t> code_indices_;
  std::vector<std::pair<uint32_t, const Bytes*>> outside_;
};

}  // namespace

Bytes WriteGraph(const Graph& graph) { return GraphWriter(graph).Write(); }

}  // namespace lockstep
