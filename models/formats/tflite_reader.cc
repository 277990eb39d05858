#include "models/formats/tflite_reader.h"

#include "base/error.h"
#include "models/formats/tflite_file.h"
#include "models/formats/tflite_writer.h"

namespace lockstep {

Model ReadSingleOperator(std::span<const uint8_t> file) {
  TfliteFile source(file);
  const schema::Subgraph& subgraph = *source.root().subgraphs()->Get(0);
  if (source.root().subgraphs()->size() != 1 || SizeOf(subgraph.operators()) != 1) {
    throw InputError("the model must have exactly one operator");
  }
  const schema::Operator& op = *subgraph.operators()->Get(0);
  if (!source.OpOf(op) || source.UncheckedForm(subgraph, op))
    throw InputError("the operator is none that Lockstep checks");

  Model model = source.ReadOperator(op);
  model.tensors.reserve(SizeOf(subgraph.tensors()));
  for (int index = 0; index < SizeOf(subgraph.tensors()); ++index) {
    const schema::Tensor& stored = TensorAt(subgraph, index);
    if (const char* storage = source.SpecialStorage(stored)) {
      throw InputError("the data of tensor " + std::to_string(index) + " is " + storage);
    }
    model.Add(source.ReadTensor(stored));
  }
  for (const auto* indices : {&model.outputs, &model.intermediates}) {
    for (const int index : *indices) TensorAt(subgraph, index);
  }

  std::vector<bool> fed(model.tensors.size());
  for (int position = 0; position < SizeOf(subgraph.inputs()); ++position) {
    const int index = subgraph.inputs()->Get(position);
    TensorAt(subgraph, index);
    fed[index] = true;
  }
  for (const int index : model.inputs) {
    if (index == kAbsent) continue;
    // A constant with no elements has no bytes to show that it is one.
    const bool has_buffer = TensorAt(subgraph, index).buffer() != 0;
    Tensor& tensor = model.tensors[index];
    if (has_buffer && !fed[index] && !tensor.data && !tensor.is_variable) tensor.data.emplace();
  }
  if (model.version == ConverterVersion(model)) model.version.reset();
  return model;
}

}  // namespace lockstep
