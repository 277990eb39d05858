// Checked access to a .tflite or .circle flatbuffer. Private to the readers.
#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "models/formats/schema_generated.h"
#include "models/ops/model.h"

namespace lockstep {

// FlatBuffers leaves empty vectors out.
template <typename T>
int SizeOf(const flatbuffers::Vector<T>* vector) {
  return vector ? static_cast<int>(vector->size()) : 0;
}

// Whether the bytes start as a .tflite or a .circle file does.
bool HasModelIdentifier(std::span<const uint8_t> bytes);

// Everything here throws InputError, with the cause but not the file's name.
class TfliteFile {
 public:
  // Verifies the structure. The bytes must outlive this object.
  explicit TfliteFile(std::span<const uint8_t> bytes);

  const schema::Model& root() const { return *root_; }
  bool is_circle() const { return is_circle_; }

  int CodeOf(const schema::Operator& op) const;
  // As the schema has it, or for a custom operator "CUSTOM" and its own.
  std::string NameOf(const schema::Operator& op) const;
  // Empty if the operator is none of ours.
  std::optional<Op> OpOf(const schema::Operator& op) const;
  // For a form of one of ours that Lockstep does not check, what sets it apart. Otherwise null.
  const char* UncheckedForm(const schema::Subgraph& subgraph, const schema::Operator& op) const;

  // Whether it is one of ours, in a form and with operands that a check of the file can take.
  bool IsChecked(const schema::Subgraph& subgraph, const schema::Operator& op) const;

  // The operator's options, indices and version, with no tensors yet.
  Model ReadOperator(const schema::Operator& op);

  // With its data, if that is there as plain values.
  Tensor ReadTensor(const schema::Tensor& stored, bool with_data = true);
  // Empty unless the tensor is a constant.
  std::span<const uint8_t> DataOf(const schema::Tensor& stored) const;
  // The same for plain values, without any surplus.
  std::span<const uint8_t> ValuesOf(const schema::Tensor& stored) const;
  // Null for plain values, or else how they are kept, such as "sparse".
  const char* SpecialStorage(const schema::Tensor& stored) const;

  // Tables can be shared, so a small file can describe a vast model. Every copy is counted here.
  void Spend(int64_t bytes);

  // Published files have 64-bit vectors at any multiple of 4, so no element is read in place.
  template <typename T>
  std::vector<T> Copy(const flatbuffers::Vector<T>* stored) {
    const size_t bytes = SizeOf(stored) * sizeof(T);
    Spend(bytes);
    std::vector<T> values(SizeOf(stored));
    if (bytes > 0) std::memcpy(values.data(), stored->Data(), bytes);
    return values;
  }

 private:
  std::span<const uint8_t> bytes_;
  const schema::Model* root_;
  bool is_circle_;
  int64_t budget_;
};

// Throws if there is no such tensor.
const schema::Tensor& TensorAt(const schema::Subgraph& subgraph, int index);

}  // namespace lockstep
