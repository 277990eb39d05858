#include "conformance/cases/suites/case_bytes.h"

#include <type_traits>

#include "models/ops/decode.h"
#include "models/ops/operator.h"

namespace lockstep {
namespace {

class Writer {
 public:
  template <typename... Fields>
  void Put(const Fields&... fields) {
    (PutOne(fields), ...);
  }

  Bytes bytes;

 private:
  template <typename T>
  void PutRaw(const T* values, size_t count) {
    const auto* start = reinterpret_cast<const uint8_t*>(values);
    bytes.insert(bytes.end(), start, start + count * sizeof(T));
  }

  template <typename T>
    requires std::is_scalar_v<T>
  void PutOne(T value) {
    PutRaw(&value, 1);
  }

  template <typename T>
  void PutOne(const std::vector<T>& values) {
    Put(static_cast<int64_t>(values.size()));
    if constexpr (std::is_scalar_v<T>) {
      PutRaw(values.data(), values.size());
    } else {
      for (const T& value : values) PutOne(value);
    }
  }

  void PutOne(const Tensor& tensor) {
    Put(tensor.type, tensor.shape, tensor.signature, tensor.scales, tensor.zero_points,
        tensor.is_variable, tensor.data.has_value());
    if (tensor.data) Put(*tensor.data);
  }
  void PutOne(const Call& call) { Put(call.reset, call.writes); }
  void PutOne(const Write& write) {
    Put(write.tensor, write.value.type, write.value.shape, write.value.bytes);
  }
};

}  // namespace

Bytes CaseBytes(const Case& test) {
  const Model& model = test.model;
  const Options& options = model.options;
  Writer writer;
  writer.Put(model.op, options.activation, options.pot_scale_int16, options.time_major,
             options.asymmetric_quantize_inputs, options.diagonal_recurrent_tensors,
             options.cell_clip, options.proj_clip);
  if (Info(model.op).is_bidirectional()) writer.Put(options.merge_outputs);
  if (model.op == Op::kFc) writer.Put(options.keep_num_dims, options.quantized_bias_type);
  if (const Tensor* tensor = PerChannelTensor(model)) writer.Put(tensor->channel_axis);
  writer.Put(model.tensors, model.inputs, model.outputs, model.intermediates);
  writer.Put(test.calls, test.in_place, test.placement, test.constant_on_purpose);
  if (test.host != Host::kPlain) writer.Put(test.host);
  if (model.file_style != FileStyle::kUsual) writer.Put(model.file_style);
  return std::move(writer.bytes);
}

}  // namespace lockstep
