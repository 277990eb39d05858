#include "models/formats/tflite_writer.h"

#include <algorithm>

#include "models/formats/tflite_tables.h"
#include "models/ops/decode.h"
#include "models/ops/operator.h"

namespace lockstep {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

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
    case schema::Options::DenseOptions:
      return schema::CreateDenseOptions(builder, activation, /*weights_format=*/0,
                                        options.keep_num_dims, asymmetric,
                                        static_cast<int8_t>(options.quantized_bias_type))
          .Union();
    case schema::Options::MulOptions:
      return schema::CreateMulOptions(builder, activation).Union();
    case schema::Options::NONE:
      return 0;
    default:  // ADD's and SUB's tables are alike.
      return schema::CreateAddOptions(builder, activation, options.pot_scale_int16).Union();
  }
}

Offset<schema::Operator> WriteOperator(FlatBufferBuilder& builder, const Model& model) {
  const auto inputs = builder.CreateVector(model.inputs);
  const auto outputs = builder.CreateVector(model.outputs);
  const auto intermediates = UnlessEmpty(builder, model.intermediates);
  const bool is_bare = model.file_style == FileStyle::kNoOptions && model.options == Options();
  const auto tag = static_cast<schema::Options>(is_bare ? 0 : Info(model.op).schema_options);
  const auto options = WriteOptions(builder, tag, model.options);
  return schema::CreateOperator(builder, /*opcode_index=*/0, inputs, outputs, tag, options,
                                /*custom_options=*/0, intermediates);
}

// The version that an option calls for, whatever the arithmetic; or 0.
int VersionOfOptions(const Model& model, Mode mode) {
  if (!model.Output()) return 0;
  const Tensor &first = *model.Input(0), &y = *model.Output();
  const bool per_channel = PerChannelTensor(model) != nullptr;
  switch (model.op) {
    case Op::kFc:
      if (per_channel && IsHybrid(mode)) return 12;
      if (mode == LOCKSTEP_FC_16X8) return model.options.quantized_bias_type ? 11 : 0;
      return model.inputs.size() == 2 ? 6 : model.options.keep_num_dims ? 5 : 0;
    case Op::kMul:
      return TypeSize(y.type) == 1 && first.scale() * model.Input(1)->scale() >= y.scale() ? 3 : 0;
    case Op::kSub:
      return y.shape.size() > 4 && first.shape != model.Input(1)->shape && y.type != LOCKSTEP_INT16
                 ? 3
                 : 0;
    case Op::kQuantize:
      return per_channel ? 3 : y.type == LOCKSTEP_INT16 ? 2 : 1;
    case Op::kDequantize:
      return per_channel && first.type == LOCKSTEP_INT8 ? 5 : 0;
    default:
      return 0;
  }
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
  if (const int version = VersionOfOptions(model, *mode)) return version;
  const int version = Info(*mode).version;
  // The single-step LSTM spent version 2 on its BASIC kernel.
  return model.op == Op::kLstmStep && version > 1 ? version + 1 : version;
}

// Each part is built in a statement of its own, so that the bytes do not depend on the order in
// which a compiler evaluates arguments.
Bytes WriteModel(const Model& model, FileFormat format, EmptyTables tables) {
  FlatBufferBuilder builder(SizeEstimate(model));
  Buffers buffers(builder, model.file_style);
  std::vector<Offset<schema::Tensor>> tensors;
  for (const Tensor& tensor : model.tensors) {
    const uint32_t buffer = tensor.data ? buffers.Add(*tensor.data) : 0;
    const bool empty_table =
        tables == EmptyTables::kAsConverter ||
        (tensor.type != LOCKSTEP_FLOAT32 && ModeOf(model) != LOCKSTEP_LSTM_16X8);
    tensors.push_back(WriteTensor(builder, tensor, buffer, empty_table, model.file_style));
  }
  const std::vector operators = {WriteOperator(builder, model)};
  const std::vector<int> fed = model.FedTensors();
  const std::vector subgraphs = {
      schema::CreateSubgraphDirect(builder, &tensors, &fed, &model.outputs, &operators, "main")};
  const auto code = static_cast<int8_t>(Info(model.op).schema_code);
  const int version = model.version.value_or(ConverterVersion(model));
  const std::vector codes = {WriteCode(builder, code, code, version, "", model.file_style)};
  Bytes file = FinishModel(builder, format, codes, subgraphs, buffers.tables);
  buffers.AppendOutside(file);
  return file;
}

}  // namespace lockstep
