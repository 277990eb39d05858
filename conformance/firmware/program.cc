#include "conformance/firmware/program.h"

#include <bit>
#include <cstring>
#include <utility>

#include "conformance/firmware/numbers.h"
#include "conformance/firmware/runner/lockstep_wire.h"
#include "models/ops/decode.h"
#include "models/ops/infer.h"
#include "models/ops/instance.h"
#include "models/ops/sizes.h"

namespace lockstep {
namespace {

static_assert(static_cast<int>(Placement::kStart) == LOCKSTEP_AT_START &&
              static_cast<int>(Placement::kOdd) == LOCKSTEP_AT_ODD);

template <typename T>
T MemberAt(const void* object, size_t offset) {
  T member;
  std::memcpy(&member, static_cast<const uint8_t*>(object) + offset, sizeof member);
  return member;
}

// The calls are those that PortSession makes.
class Compiler {
 public:
  Compiler(const Case& test, const reference::Arithmetic& arithmetic)
      : test_(test),
        arithmetic_(arithmetic),
        model_(test.model),
        buffer_of_(model_.tensors.size()) {
    program_.buffers = {{"persistent memory"}, {"scratch memory"}};
    for (int& buffer : buffer_of_) pointers_.push_back(&buffer);
  }

  Program Run() && {
    for (const int index : model_.inputs) {
      if (index == kAbsent || buffer_of_[index]) continue;
      const Tensor& tensor = model_.tensors[index];
      if (tensor.data) buffer_of_[index] = AddBuffer(index, 0, *tensor.data);
      if (tensor.is_variable) buffer_of_[index] = AddBuffer(index, LOCKSTEP_WRITTEN);
    }
    Prepare();
    Reset();
    for (const Call& call : test_.calls) Make(call);

    Bytes& bytes = program_.bytes;
    for (const size_t number :
         {static_cast<size_t>(test_.placement), static_cast<size_t>(view_.op.part_count),
          program_.buffers.size() - LOCKSTEP_FIRST_BUFFER, program_.results.size(), script_.size()})
      AppendNumber(number, bytes);
    for (Program::Buffer& buffer : program_.buffers) buffer.start += bytes.size();
    bytes.insert(bytes.end(), data_.begin(), data_.end());
    program_.script_start = bytes.size();
    bytes.insert(bytes.end(), script_.begin(), script_.end());
    return std::move(program_);
  }

 private:
  void Emit(auto... numbers) { (AppendNumber(static_cast<uint32_t>(numbers), script_), ...); }

  // Of the tensor's present size.
  int AddBuffer(int index, int flags, std::span<const uint8_t> bytes = {}) {
    const Tensor& tensor = model_.tensors[index];
    return AddBuffer(
        {TensorName(model_, index), ByteCount(tensor), data_.size(), tensor.data.has_value()},
        tensor.type, flags, bytes);
  }

  int AddBuffer(const Program::Buffer& buffer, Type type, int flags,
                std::span<const uint8_t> bytes) {
    const size_t size = buffer.size;
    program_.buffers.push_back(buffer);
    AppendNumber(size, data_);
    AppendNumber(flags | std::countr_zero(static_cast<unsigned>(TypeSize(type))), data_);
    if (!(flags & LOCKSTEP_WRITTEN)) data_.insert(data_.end(), bytes.begin(), bytes.begin() + size);
    return static_cast<int>(program_.buffers.size()) - 1;
  }

  const lockstep_op& OpAt(int index) const {
    return index == 0 ? view_.op : view_.parts[index - 1];
  }

  static lockstep_tensor TensorAt(const lockstep_op& op, int place) {
    return MemberAt<lockstep_tensor>(&op, lockstep_tensor_places[place]);
  }

  void EmitWords(const void* object, int count, auto offset_of) {
    for (int place = 0; place < count; ++place) {
      if (const auto word = MemberAt<int32_t>(object, offset_of(place)))
        Emit(place + 1, Zigzag(word));
    }
    Emit(0);
  }

  void EmitOperator(const lockstep_op& op) {
    EmitWords(&op, LOCKSTEP_WORD_PLACES, [](int place) { return lockstep_word_places[place]; });
    for (int place = 0; place < LOCKSTEP_TENSOR_PLACES; ++place) {
      const lockstep_tensor tensor = TensorAt(op, place);
      if (!tensor.present) continue;
      Emit(place + 1, tensor.type | tensor.rank << 4 | tensor.constant << 8);
      for (const int32_t size : std::span(tensor.shape, tensor.rank)) Emit(size);
      Emit(std::bit_cast<uint32_t>(tensor.scale), Zigzag(tensor.zero_point));
    }
    Emit(0);
  }

  // At every place where the operator has that tensor.
  void Point(int index) {
    for (int op = 0; op <= view_.op.part_count; ++op) {
      for (int place = 0; place < LOCKSTEP_TENSOR_PLACES; ++place) {
        if (TensorAt(OpAt(op), place).data == pointers_[index])
          Emit(LOCKSTEP_POINT, op, place, buffer_of_[index]);
      }
    }
  }

  void PointChannels() {
    constexpr const char* kNames[] = {"the scales", "the zero points", "the multipliers",
                                      "the shifts"};
    reference::DeriveChannels(view_);
    const size_t size = sizeof(int32_t) * view_.op.channels.count;
    for (int place = 0; place < LOCKSTEP_ARRAY_PLACES; ++place) {
      const auto* array = MemberAt<const uint8_t*>(&view_.op, lockstep_array_places[place]);
      if (!array) continue;
      int& buffer = channel_buffers_[place];
      if (!buffer)
        buffer =
            AddBuffer({kNames[place], size, data_.size(), true}, LOCKSTEP_INT32, 0, {array, size});
      Emit(LOCKSTEP_POINT_ARRAY, place, buffer);
    }
  }

  void Prepare() {
    SizeOutputs(model_);
    view_ = Decode(model_, pointers_);
    const lockstep_derived derived = reference::Derive(view_.op, arithmetic_);
    Emit(LOCKSTEP_OPERATOR);
    for (int op = 0; op <= view_.op.part_count; ++op) EmitOperator(OpAt(op));
    EmitWords(&derived, LOCKSTEP_DERIVED_PLACES, [](int place) { return place * sizeof(int32_t); });
    for (int index = 0; index < std::ssize(model_.tensors); ++index) {
      if (model_.tensors[index].data) Point(index);
    }
    PointChannels();
    Emit(LOCKSTEP_PREPARE);
    for (const int state : model_.StateTensors()) Point(state);
    is_first_call_ = true;
  }

  void Reset() {
    Emit(LOCKSTEP_RESET);
    for (const int state : model_.StateTensors()) {
      const Bytes initial = InitialState(model_.tensors[state]).bytes;
      Emit(LOCKSTEP_CLEAR, buffer_of_[state], initial.empty() ? 0 : initial[0]);
    }
    state_is_initial_ = true;
  }

  void Make(const Call& call) {
    if (call.reset) Reset();
    bool resized = false;
    std::vector<int> moved;
    for (const auto& [index, value] : call.writes) {
      Tensor& tensor = model_.tensors[index];
      if (tensor.is_variable) {
        Emit(LOCKSTEP_OPEN_STATE, LOCKSTEP_COPY, buffer_of_[index],
             AddBuffer(index, 0, value.bytes));
        state_is_initial_ = false;
      } else {
        resized |= std::exchange(tensor.shape, value.shape) != value.shape;
        buffer_of_[index] = AddBuffer(index, 0, value.bytes);
        moved.push_back(index);
      }
    }
    if (resized) PrepareAfterResize();
    PlaceOutputs();
    for (const int index : is_first_call_ ? model_.FedTensors() : moved) Point(index);
    Emit(LOCKSTEP_INVOKE);
    is_first_call_ = state_is_initial_ = false;
    for (const int index : model_.outputs) Send(LOCKSTEP_SEND, index);
    for (const int index : model_.StateTensors()) Send(LOCKSTEP_SEND_STATE, index);
  }

  // A port that hides its state loses it here, which is harmless only while it is the initial one.
  void PrepareAfterResize() {
    const bool has_state = HasState(model_.op);
    if (has_state && !state_is_initial_) Emit(LOCKSTEP_OPEN_STATE);
    Prepare();
    if (has_state && state_is_initial_) Reset();
  }

  void PlaceOutputs() {
    const bool in_place = test_.in_place != kAbsent;
    for (const int index : model_.outputs) {
      if (is_first_call_) {
        buffer_of_[index] =
            AddBuffer(index, LOCKSTEP_WRITTEN | (in_place ? 0 : LOCKSTEP_NO_OVERREAD));
        Point(index);
      } else {
        Emit(LOCKSTEP_POISON, buffer_of_[index]);
      }
    }
    if (!in_place) return;
    int& input = buffer_of_[model_.inputs[test_.in_place]];
    Emit(LOCKSTEP_COPY, buffer_of_[model_.outputs[0]], input);
    input = buffer_of_[model_.outputs[0]];
  }

  void Send(int command, int index) {
    const Tensor& tensor = model_.tensors[index];
    Emit(command, buffer_of_[index]);
    program_.results.push_back({index, tensor.type, tensor.shape, ByteCount(tensor)});
  }

  const Case& test_;
  const reference::Arithmetic& arithmetic_;
  Model model_;                  // with the shapes of the call in hand
  std::vector<int> buffer_of_;   // by tensor; 0 while it has none
  std::vector<void*> pointers_;  // that only tell the tensors apart in the view
  int channel_buffers_[LOCKSTEP_ARRAY_PLACES] = {};
  Decoded view_;
  bool is_first_call_ = true;  // since it was last prepared
  bool state_is_initial_ = true;
  Bytes data_, script_;
  Program program_;
};

}  // namespace

Program Compile(const Case& test, const reference::Arithmetic& arithmetic) {
  return Compiler(test, arithmetic).Run();
}

}  // namespace lockstep
