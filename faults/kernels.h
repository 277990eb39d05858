// Plain kernels with every fault of the catalogue written into them, each behind a switch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/array.h"
#include "faults/fault.h"
#include "models/ops/mode.h"
#include "models/ops/view.h"

namespace lockstep::faults {

// `bug("name")` says whether that fault is planted. The name is hashed while compiling.
class Bug {
 public:
  struct Name {
    consteval Name(const char* text) : hash(Hash(text)) {}
    uint64_t hash;
  };

  // Those of the faults that are in the mode.
  Bug(const Planted& planted, Mode mode) : hardware_(planted.hardware) {
    for (size_t index = 0; const Fault* fault : planted.faults)
      hashes_[index++] = IsPlantable(*fault, mode, *hardware_) ? Hash(fault->name) : 0;
  }
  bool operator()(Name name) const {
    return name.hash == hashes_[0] || name.hash == hashes_[1] || name.hash == hashes_[2];
  }
  // For a bug of one loop only: there, `name` acts as the more general `bug`.
  Bug InLoop(bool in_loop, Name name, Name bug) const {
    Bug acting = *this;
    if (in_loop) std::ranges::replace(acting.hashes_, name.hash, bug.hash);
    return acting;
  }

  const Hardware& hardware() const { return *hardware_; }
  float AsValue(float v) const { return RoundTo(hardware_->values, v); }
  float AsSum(float v) const { return RoundTo(hardware_->sums, v); }

 private:
  static constexpr uint64_t Hash(std::string_view text) {
    uint64_t hash = 0;
    for (const char letter : text) hash = hash * 1099511628211 + letter;
    return hash;
  }

  std::array<uint64_t, kMaxPlanted> hashes_ = {};
  const Hardware* hardware_;
};

struct Invocation {
  Bug bug;
  lockstep_op op;     // as the kernel understands it
  lockstep_op first;  // with the values that weights, biases and scalars had in the first call
  void* scratch;      // room for two rows of c
  std::vector<Bytes> packed;  // the data of those tensors of `op` that a fault has replaced
};

// The port's `invoke`, and the same behind an entry in assembly that may lose a register.
lockstep_status Invoke(const lockstep_op* op, void* persistent, void* scratch, const char** path);
lockstep_status InvokeFromAssembly(const lockstep_op* op, void* persistent, void* scratch,
                                   const char** path);
void SetFlushToZero(bool on);
// What is planted in a prepared operator.
Bug PlantedBug(const lockstep_op& op, const void* persistent);

// Faults in reading the model, and in working out its integer parameters.
void Misread(Invocation& call);
lockstep_derived Misderive(const lockstep_op& op, Bug bug);

// Faults in what a kernel assumes of its caller. Some need to see each `prepare`.
void NotePrepare(const lockstep_op& op, Bug bug);
void AssumeWrongly(Invocation& call);

// Faults of a path that only some operators take.
void Misroute(Invocation& call);

// Faults in packing weights and constants.
void Mispack(Invocation& call);

// Faults in how a bidirectional operator is put together. They change its two parts.
void Miscompose(lockstep_op& forward, lockstep_op& backward, Bug bug);

void Add(const Invocation& call);  // and SUB and MUL
void Unary(const Invocation& call);
void Dense(const Invocation& call);
// The sum of two elements, given as Load gives them. `in_vector` is false in the scalar tail.
using Adder = std::function<int64_t(int64_t a, int64_t b, bool in_vector)>;
Adder MakeAdder(const lockstep_op& op, Bug bug);
Adder MakeSubOrMul(const lockstep_op& op, Bug bug);

// One step of one batch row. A cell updates h and c.
struct Step {
  lockstep_tensor x, aux, h, c, y;
  int batch, time;
};
using Cell = std::function<void(const Step&)>;
Cell FloatCell(const Invocation& call);
Cell IntegerCell(const Invocation& call);
// Adds the faults that lie between one step and the next.
Cell Misstep(const Invocation& call, Cell cell);
void RunSequence(const Invocation& call, const Cell& cell);

// The columns that a row's product covers, and the bias that a cell reads.
struct Columns {
  int begin, end;
};
Columns ColumnsOf(int width, Bug bug);
int BiasIndex(int cell, Bug bug);
int ProjectedOutputs(const lockstep_sequence& sequence, Bug bug);
// Where a row of the matrix is read from. `packed` is the matrix as it was in the first call.
inline const lockstep_tensor& Packed(const lockstep_tensor& matrix, const lockstep_tensor& packed,
                                     int row, Bug bug) {
  return bug("repack-first-panel-only") && row >= 32 ? packed : matrix;
}
inline bool InWideLoop(int cell, const lockstep_sequence& sequence) {
  return cell < sequence.cells / 32 * 32;
}
// An int8 matrix's row times (levels - zero_point).
int64_t Dot8(const lockstep_tensor& matrix, const lockstep_tensor& packed, int row,
             std::span<const int8_t> levels, int zero_point, Bug bug);

inline size_t ByteCount(const lockstep_tensor& tensor) {
  return tensor.present ? static_cast<size_t>(tensor.count) * TypeSize(tensor.type) : 0;
}

inline std::span<uint8_t> BytesOf(const lockstep_tensor& tensor) {
  return {static_cast<uint8_t*>(tensor.data), ByteCount(tensor)};
}

inline lockstep_tensor Slice(lockstep_tensor tensor, int row, int width) {
  if (!tensor.present) return tensor;
  tensor.data = static_cast<char*>(tensor.data) + int64_t{row} * width * TypeSize(tensor.type);
  tensor.count = width;
  return tensor;
}

inline void Copy(const lockstep_tensor& from, const lockstep_tensor& to) {
  std::copy_n(static_cast<const char*>(from.data), ByteCount(from), static_cast<char*>(to.data));
}

// An integer's value or a float's bits. Like real kernels, these check no bounds.
inline int64_t Load(const lockstep_tensor& tensor, int64_t index) {
  switch (tensor.type) {
    case LOCKSTEP_INT8:
      return static_cast<const int8_t*>(tensor.data)[index];
    case LOCKSTEP_UINT8:
      return static_cast<const uint8_t*>(tensor.data)[index];
    case LOCKSTEP_INT16:
    case LOCKSTEP_FLOAT16:
      return static_cast<const int16_t*>(tensor.data)[index];
    case LOCKSTEP_INT64:
      return static_cast<const int64_t*>(tensor.data)[index];
    default:
      return static_cast<const int32_t*>(tensor.data)[index];
  }
}

inline void Store(const lockstep_tensor& tensor, int64_t index, int64_t value) {
  const int size = TypeSize(tensor.type);
  std::memcpy(static_cast<char*>(tensor.data) + index * size, &value, size);
}

// What an activation clamps to, within the bounds of a type.
template <typename T>
std::pair<T, T> BoundsOf(Activation activation, T lowest, T highest) {
  if (activation == LOCKSTEP_RELU) return {0, highest};
  if (activation == LOCKSTEP_RELU_N1_TO_1) return {-1, 1};
  if (activation == LOCKSTEP_RELU6) return {0, 6};
  return {lowest, highest};
}

// What is left of x in a signed register of that width.
constexpr int64_t Wrap(int64_t x, int bits) { return x << (64 - bits) >> (64 - bits); }

}  // namespace lockstep::faults
