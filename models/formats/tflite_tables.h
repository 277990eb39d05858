// The parts of a .tflite file that a single operator and a whole graph are written with.
#pragma once

#include <map>
#include <string>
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

// A file's buffers, of which the first is empty. The data must outlive it.
class Buffers {
 public:
  Buffers(flatbuffers::FlatBufferBuilder& builder, FileStyle style);

  uint32_t Add(const Bytes& data, bool is_outside = false);
  // Puts those that lie behind the flatbuffer there.
  void AppendOutside(Bytes& file) const;

  Tables<schema::Buffer> tables;

 private:
  flatbuffers::FlatBufferBuilder& builder_;
  const FileStyle style_;
  std::map<Bytes, uint32_t> shared_;
  std::vector<std::pair<uint32_t, const Bytes*>> outside_;
};

// With `empty_table`, it has a table for its quantization even if it has none.
flatbuffers::Offset<schema::Tensor> WriteTensor(flatbuffers::FlatBufferBuilder& builder,
                                                const Tensor& tensor, uint32_t buffer,
                                                bool empty_table, FileStyle style);
flatbuffers::Offset<schema::OperatorCode> WriteCode(flatbuffers::FlatBufferBuilder& builder,
                                                    int8_t short_code, int32_t code, int version,
                                                    const std::string& custom, FileStyle style);
Bytes FinishModel(flatbuffers::FlatBufferBuilder& builder, FileFormat format,
                  const Tables<schema::OperatorCode>& codes,
                  const Tables<schema::Subgraph>& subgraphs, const Tables<schema::Buffer>& buffers);

}  // namespace lockstep
