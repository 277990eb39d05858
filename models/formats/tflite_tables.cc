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

Offset<schema::Tensor> WriteTensor(FlatBufferBuilder& builder, const Tensor& tensor,
                                   uint32_t buffer, bool empty_table) {
  const auto shape = builder.CreateVector(tensor.shape);
  const auto name = builder.CreateString(tensor.name);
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
