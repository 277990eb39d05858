#include "models/saved/given_stream.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/words.h"
#include "models/formats/npy.h"
#include "models/formats/tflite_file.h"
#include "models/ops/size_limits.h"
#include "models/ops/sizes.h"
#include "models/saved/given_inputs.h"

namespace lockstep {
namespace {

std::vector<GraphSlot> SlotsOfGraph(std::span<const uint8_t> model, bool inputs) {
  TfliteFile file(model);
  const schema::Subgraph& graph = *file.root().subgraphs()->Get(0);
  std::map<int, std::string> authors_names;
  for (int index = 0; index < SizeOf(file.root().signatures()); ++index) {
    const schema::Signature& signature = *file.root().signatures()->Get(index);
    const auto* const names = inputs ? signature.inputs() : signature.outputs();
    for (int at = 0; at < SizeOf(names) && signature.subgraph() == 0; ++at) {
      file.Spend(1 + SizeOf<char>(names->Get(at)->name()));
      authors_names.emplace(names->Get(at)->tensor(),
                            flatbuffers::GetString(names->Get(at)->name()));
    }
  }
  std::vector<GraphSlot> slots;
  for (const int index : file.Copy(inputs ? graph.inputs() : graph.outputs())) {
    const Tensor tensor = file.ReadTensor(TensorAt(graph, index), /*with_data=*/false);
    GraphSlot& slot = slots.emplace_back(GraphSlot{{.names = {tensor.name},
                                                    .type = tensor.type,
                                                    .shape = tensor.declared_shape(),
                                                    .scale = tensor.scale(),
                                                    .zero_point = tensor.zero_point()},
                                                   index,
                                                   tensor.shape});
    if (authors_names.contains(index)) slot.names.push_back(authors_names[index]);
  }
  return slots;
}

size_t PositionNamed(std::string_view name, const std::vector<GraphSlot>& slots,
                     std::string_view side) {
  const auto found =
      std::ranges::find_if(slots, [&](const Slot& slot) { return slot.IsCalled(name); });
  if (found != slots.end()) return found - slots.begin();
  std::vector<std::string> known;
  for (size_t position = 0; position < slots.size(); ++position) {
    if (name == std::to_string(position)) return position;
    known.push_back(fmt::format("{} or {}", position, slots[position].Text()));
  }
  throw InputError(
      fmt::format("--carry names '{}', but its {}s are {}", name, side, Listed(known)));
}

}  // namespace

std::vector<GraphSlot> InputsOfGraph(std::span<const uint8_t> model) {
  return SlotsOfGraph(model, true);
}
std::vector<GraphSlot> OutputsOfGraph(std::span<const uint8_t> model) {
  return SlotsOfGraph(model, false);
}

std::vector<Carry> ParseCarries(std::span<const uint8_t> model,
                                const std::vector<std::string>& texts) {
  const std::vector<GraphSlot> inputs = InputsOfGraph(model), outputs = OutputsOfGraph(model);
  std::vector<Carry> carries;
  for (const std::string& text : texts) {
    const std::vector<std::string_view> sides = Split(text, "=", /*keep_empty=*/true);
    if (sides.size() != 2)
      throw InputError(fmt::format("--carry takes OUTPUT=INPUT, not '{}'", text));
    const Carry carry = {PositionNamed(sides[0], outputs, "output"),
                         PositionNamed(sides[1], inputs, "input")};
    const GraphSlot &from = outputs[carry.output], &to = inputs[carry.input];
    if (from.type != to.type || TypeSize(to.type) == 0 || !Admits(to.shape, from.stored_shape))
      throw InputError(
          fmt::format("the output {} cannot be carried to the input {}", from.Text(), to.Text()));
    if (std::ranges::count(carries, carry.input, &Carry::input) > 0)
      throw InputError(fmt::format("two outputs are carried to the input {}", to.Text()));
    carries.push_back(carry);
  }
  return carries;
}

Stream GivenStream(std::span<const uint8_t> model, const std::vector<std::string>& files,
                   const std::vector<Carry>& carries, std::vector<std::string>& notes) {
  const std::vector<GraphSlot> inputs = InputsOfGraph(model), outputs = OutputsOfGraph(model);
  std::vector<Slot> slots(inputs.begin(), inputs.end());
  for (Slot& slot : slots) slot.takes_frames = true;
  for (const Carry& carry : carries) {
    slots[carry.input].takes_frames = false;
    slots[carry.input].is_optional = true;
  }
  const std::vector<std::optional<Array>> arrays = GivenInputs(files).For(slots, notes);
  Stream stream;
  const GraphSlot* first_stream = nullptr;
  for (size_t position = 0; position < inputs.size(); ++position) {
    const GraphSlot& slot = inputs[position];
    const Array array = arrays[position] ? *arrays[position] : ZerosFor(slot);
    if (array.shape.size() == slot.shape.size()) {
      stream.feeds.push_back({slot.tensor, {Shared(array)}});
      continue;
    }
    const int frames = array.shape[0];
    if (frames < 1 || frames > kMaxFrames)
      throw InputError(fmt::format("the input {} gets {} frames, but takes 1 to {}", slot.Text(),
                                   frames, kMaxFrames));
    if (first_stream && frames != stream.frames) {
      throw InputError(fmt::format("the input {} gets {} frames, but {} gets {}",
                                   first_stream->Text(), stream.frames, slot.Text(), frames));
    }
    first_stream = &slot;
    stream.frames = frames;
    stream.feeds.push_back({slot.tensor, FramesOf(array)});
  }
  for (const auto [output, input] : carries) {
    const GraphSlot &from = outputs[output], &to = inputs[input];
    stream.feeds[input].carried_from = from.tensor;
    if (from.scale != to.scale || from.zero_point != to.zero_point)
      notes.push_back(
          fmt::format("the codes of {} are carried as they are, though {} is quantized otherwise",
                      from.Text(), to.Text()));
  }
  return stream;
}

Array ZerosFor(const GraphSlot& slot) {
  const int64_t count = ElementCount(slot.stored_shape);
  if (NpyCode(slot.type).empty() || count > kMaxTensorElements ||
      std::ranges::any_of(slot.stored_shape, [](int32_t size) { return size < 0; }))
    throw InputError("Lockstep cannot make values for the input " + slot.Text());
  Array zeros = {slot.type, slot.stored_shape, Bytes(count * NpyTypeSize(slot.type))};
  for (int64_t i = 0; i < count && TypeSize(slot.type) > 0 && !IsFloat(slot.type); ++i)
    zeros.SetInteger(i, slot.zero_point);
  return zeros;
}

std::vector<SharedArray> FramesOf(const Array& stacked) {
  const int64_t size = std::ssize(stacked.bytes) / stacked.shape[0];
  std::vector<SharedArray> frames;
  for (auto first = stacked.bytes.begin(); std::ssize(frames) < stacked.shape[0]; first += size)
    frames.push_back(Shared(
        {stacked.type, {stacked.shape.begin() + 1, stacked.shape.end()}, {first, first + size}}));
  return frames;
}

Array Stacked(const std::vector<SharedArray>& frames) {
  Array stacked = {frames[0]->type, frames[0]->shape};
  stacked.shape.insert(stacked.shape.begin(), static_cast<int32_t>(frames.size()));
  for (const SharedArray& frame : frames)
    stacked.bytes.insert(stacked.bytes.end(), frame->bytes.begin(), frame->bytes.end());
  return stacked;
}

}  // namespace lockstep
