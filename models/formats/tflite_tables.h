// The parts of a .tflite file that a single operator and a whole graph are written with.
#pragma once

#include <vector>

#include "models/formats/schema_generated.h"
#include "models/formats/tflite_writer.h"

namespace lockstep {

inline constexpr int kBufferAlignment = 16;

template <typename T>
using Tables = std::vector<flatbuffers::Offset<T>>;

template <typename T>
flatbuffers::Offset<flatbuffers::Vector<T>> UnlessEmpty(flatbuffers::FlatBufferBuilder& builder,
                                                        const std::vector<T>& values) {
  return values.empty() ? 0 : builder.CreateVector(values);
}

flatbuffers::Offset<schema::Buffer> WriteBuffer(flatbuffers::FlatBufferBuilder& builder,
                                                const Bytes& data);
// With `empty_table`, it has a table for its quantization even if it has none.
flatbuffers::Offset<schema::Tensor> WriteTensor(flatbuffers::FlatBufferBuilder& builder,
                                                const Tensor& tensor, uint32_t buffer,
                                                bool empty_table);
Bytes FinishModel(flatbuffers::FlatBufferBuilder& builder, FileFormat format,
                  const Tables<schema::OperatorCode>& codes,
                  const Tables<schema::Subgraph>& subgraphs, const Tables<schema::Buffer>& buffers);

}  // namespace lockstep
