#include "models/formats/tflite_writer.h"

#include <algorithm>

#include "models/formats/schema_generated.h"
#include "models/ops/operator.h"

namespace lockstep {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

constexpr int kBufferAlignment = 16;

template <typename T>
Offset<flatbuffers::Vector<T>> UnlessEmpty(FlatBufferBuilder& builder,
                                           const std::vector<T>& values) {
  return values.empty() ? 0 : builder.CreateVector(values);
}

Offset<schema::Quantization> WriteQuantization(FlatBufferBuilder& builder, const Tensor& tensor) {
  // Per-channel scales only get past a loader along a dimension of their own number.
  const auto axis = std::find(tensor.shape.begin(), tensor.shape.end(), std::ssize(tensor.scales));
  const bool per_channel = tensor.scales.size() > 1 && axis != tensor.shape.end();
  const auto scales = UnlessEmpty(builder, tensor.scales);
  const auto zero_points = UnlessEmpty(builder, tensor.zero_points);
  return schema::CreateQuantization(builder, scales, zero_points, /*details_tag=*/0,
                                    per_channel ? axis - tensor.shape.begin() : 0);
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

Offset<void> WriteOptions(FlatBufferBuilder& builder, schema::Options tag, const Options& options) {
  const auto activation = static_cast<int8_t>(options.activation);
  const bool asymmetric = options.asymmetric_quantize_inputs;
  switch (tag) {
    case schema::Options::RnnOptions:
      return schema::CreateRnnOptions(builder, options.time_major, activation, asymmetric).Union();
    case schema::Options::LstmOptions:
      return schema::CreateLstmOptions(builder, activation, options.cell_clip, options.proj_clip,
                                       options.time_major, asymmetric,
                                       options.diagonal_recurrent_tensors)
          .Union();
    case schema::Options::BirnnOptions:
      return schema::CreateBirnnOptions(builder, options.time_major, activation,
                                        options.merge_outputs, asymmetric)
          .Union();
    case schema::Options::BilstmOptions:
      return schema::CreateBilstmOptions(builder, activation, options.cell_clip, options.proj_clip,
                                         options.merge_outputs, options.time_major, asymmetric)
          .Union();
    case schema::Options::RnnStepOptions:
      return schema::CreateRnnStepOptions(builder, activation, asymmetric).Union();
    case schema::Options::LstmStepOptions:
      return schema::CreateLstmStepOptions(builder, activation, options.cell_clip,
                                           options.proj_clip, schema::LstmKernel::Full, asymmetric)
          .Union();
    default:  // The binary operators' tables are alike.
      return schema::CreateAddOptions(builder, activation, options.pot_scale_int16).Union();
  }
}

Offset<schema::Operator> WriteOperator(FlatBufferBuilder& builder, const Model& model) {
  const auto inputs = builder.CreateVector(model.inputs);
  const auto outputs = builder.CreateVector(model.outputs);
  const auto intermediates = UnlessEmpty(builder, model.intermediates);
  const auto tag = static_cast<schema::Options>(Info(model.op).schema_options);
  const auto options = WriteOptions(builder, tag, model.options);
  return schema::CreateOperator(builder, /*opcode_index=*/0, inputs, outputs, tag, options,
                                intermediates);
}

// Enough that the builder never has to grow and copy.
size_t SizeEstimate(const Model& model) {
  size_t size = 1024;
  for (const Tensor& tensor : model.tensors) size += 256 + (tensor.data ? tensor.data->size() : 0);
  return size;
}

}  // namespace

int ConverterVersion(const Model& model) {
  const std::optional<Mode> mode = ModeOf(model);
  if (model.options.diagonal_recurrent_tensors && mode != LOCKSTEP_LSTM_16X8) return 4;
  if (!mode || (model.options.pot_scale_int16 && Info(*mode).name == "int16")) return 1;
  const int version = Info(*mode).version;
  // The single-step LSTM spent version 2 on its BASIC kernel.
  return model.op == Op::kLstmStep && version > 1 ? version + 1 : version;
}

// Each part is built in a statement of its own, so that the bytes do not depend on the order in
// which a compiler evaluates arguments.
Bytes WriteModel(const Model& model, FileFormat format, EmptyTables tables) {
  FlatBufferBuilder builder(SizeEstimate(model));
  std::vector<Offset<schema::Buffer>> buffers = {schema::CreateBuffer(builder)};
  std::vector<Offset<schema::Tensor>> tensors;
  for (const Tensor& tensor : model.tensors) {
    if (tensor.data) {
      builder.ForceVectorAlignment(tensor.data->size(), 1, kBufferAlignment);
      // As from the converter, an empty constant has a vector of length zero.
      buffers.push_back(schema::CreateBuffer(builder, builder.CreateVector(*tensor.data)));
    }
    const bool empty_table =
        tables == EmptyTables::kAsConverter ||
        (tensor.type != LOCKSTEP_FLOAT32 && ModeOf(model) != LOCKSTEP_LSTM_16X8);
    tensors.push_back(
        WriteTensor(builder, tensor, tensor.data ? buffers.size() - 1 : 0, empty_table));
  }
  const std::vector operators = {WriteOperator(builder, model)};
  const std::vector<int> fed = model.FedTensors();
  const std::vector subgraphs = {
      schema::CreateSubgraphDirect(builder, &tensors, &fed, &model.outputs, &operators, "main")};
  const auto code = static_cast<int8_t>(Info(model.op).schema_code);
  const int version = model.version.value_or(ConverterVersion(model));
  const std::vector codes = {
      schema::CreateOperatorCode(builder, code, /*custom_code=*/0, version, code)};
  const bool circle = format == FileFormat::kCircle;
  builder.Finish(
      schema::CreateModelDirect(builder, circle ? 0 : 3, &codes, &subgraphs, "Lockstep", &buffers),
      circle ? "CIR0" : schema::ModelIdentifier());
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

}  // namespace lockstep
