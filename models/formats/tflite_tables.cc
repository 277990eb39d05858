#include "models/formats/tflite_tables.h"

namespace lockstep {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

Offset<schema::Quantization> WriteQuantization(FlatBufferBuilder& builder, const Tensor& tensor) {
  const auto scales = UnlessEmpty(builder, tensor.scales);
  const auto zero_points = UnlessEmpty(builder, tensor.zero_points);
  return schema::CreateQuantization(builder, scales, zero_points, /*details_tag=*/0,
                                    tensor.channel_axis);
}

}  // namespace

// As from the converter, an empty constant has a vector of length zero.
Offset<schema::Buffer> WriteBuffer(FlatBufferBuilder& builder, const Bytes& data) {
  builder.ForceVectorAlignment(data.size(), 1, kBufferAlignment);
  return schema::CreateBuffer(builder, builder.CreateVector(data));
}

Buffers::Buffers(FlatBufferBuilder& builder, FileStyle style)
    : tables{schema::CreateBuffer(builder)}, builder_(builder), style_(style) {}

uint32_t Buffers::Add(const Bytes& data, bool is_outside) {
  const auto index = static_cast<uint32_t>(tables.size());
  if (style_ == FileStyle::kSharedBuffers) {
    if (const auto [entry, is_new] = shared_.try_emplace(data, index); !is_new)
      return entry->second;
  }
  is_outside |= style_ == FileStyle::kOutside && !data.empty();
  if (is_outside) outside_.emplace_back(index, &data);
  tables.push_back(is_outside ? schema::CreateBuffer(builder_, 0, /*offset=*/1, data.size())
                              : WriteBuffer(builder_, data));
  return index;
}

void Buffers::AppendOutside(Bytes& file) const {
  for (const auto& [index, data] : outside_) {
    file.resize(file.size() + flatbuffers::PaddingBytes(file.size(), kBufferAlignment));
    const schema::Buffer* buffer = schema::GetModel(file.data())->buffers()->Get(index);
    const_cast<flatbuffers::Table*>(reinterpret_cast<const flatbuffers::Table*>(buffer))
        ->SetField<uint64_t>(schema::Buffer::VT_OFFSET, file.size());
    file.insert(file.end(), data->begin(), data->end());
  }
}

Offset<schema::OperatorCode> WriteCode(FlatBufferBuilder& builder, int8_t short_code, int32_t code,
                                       int version, const std::string& custom, FileStyle style) {
  if (style == FileStyle::kShortCode && short_code == code) code = 0;
  if (style == FileStyle::kLongCode && code != 0) short_code = 0;
  return schema::CreateOperatorCodeDirect(builder, short_code,
                                          custom.empty() ? nullptr : custom.c_str(), version, code);
}

Offset<schema::Tensor> WriteTensor(FlatBufferBuilder& builder, const Tensor& tensor,
                                   uint32_t buffer, bool empty_table, FileStyle style) {
  empty_table &= style != FileStyle::kNoQuantization;
  const auto shape = style == FileStyle::kNoShape ? UnlessEmpty(builder, tensor.shape)
                                                  : builder.CreateVector(tensor.shape);
  const auto name = builder.CreateString(style == FileStyle::kSameNames ? "tensor" : tensor.name);
  const auto quantization = empty_table || !tensor.scales.empty() || !tensor.zero_points.empty()
                                ? WriteQuantization(builder, tensor)
                                : 0;
  const auto signature = UnlessEmpty(builder, tensor.signature);
  return schema::CreateTensor(builder, shape, static_cast<int8_t>(tensor.type), buffer, name,
                              quantization, tensor.is_variable, /*sparsity=*/0, signature,
                              /*has_rank=*/true);
}

Bytes FinishModel(FlatBufferBuilder& builder, FileFormat format,
                  const Tables<schema::OperatorCode>& codes,
                  const Tables<schema::Subgraph>& subgraphs,
                  const Tables<schema::Buffer>& buffers) {
  const bool circle = format == FileFormat::kCircle;
  builder.Finish(
      schema::CreateModelDirect(builder, circle ? 0 : 3, &codes, &subgraphs, "Lockstep", &buffers),
      circle ? "CIR0" : schema::ModelIdentifier());
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

}  // namespace lockstep
