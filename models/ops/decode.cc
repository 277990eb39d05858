#include "models/ops/decode.h"

#include <algorithm>

#include "models/ops/validate.h"

namespace lockstep {
namespace {

class Decoder {
 public:
  Decoder(const Model& model, std::span<void* const> data) : model_(model), data_(data) {}

  lockstep_tensor Input(int position) const {
    return model_.Input(position) ? View(model_.inputs[position]) : lockstep_tensor{};
  }
  lockstep_tensor Output() const { return View(model_.outputs[0]); }

  lockstep_sequence Sequence(const lockstep_gate& gate, int h_position) const {
    const lockstep_tensor x = Input(0);
    const lockstep_tensor y = Output();
    const bool time_major = model_.options.time_major;
    return {.batch = x.shape[time_major ? 1 : 0],
            .steps = x.shape[time_major ? 0 : 1],
            .inputs = x.shape[2],
            .cells = gate.w.shape[0],
            .outputs = y.shape[2],
            .time_major = time_major,
            .x = x,
            .y = y,
            .h = Input(h_position)};
  }

  lockstep_lstm Lstm(Mode mode) const {
    lockstep_lstm lstm = {.cifg = !model_.Input(lstm_input::kW[LOCKSTEP_INPUT_GATE]),
                          .projection = Input(lstm_input::kProjection),
                          .projection_bias = Input(lstm_input::kProjectionBias),
                          .c = Input(lstm_input::kC),
                          .cell_clip = model_.options.cell_clip,
                          .proj_clip = model_.options.proj_clip};
    for (int gate = lstm.cifg; gate < 4; ++gate) lstm.gates[gate] = Gate(gate, mode);
    if (IsQuantized(mode)) {
      const Tensor& hidden = mode == LOCKSTEP_LSTM_INT8
                                 ? Intermediate(lstm_input::kHiddenIntermediate)
                                 : *model_.Input(lstm_input::kH);
      lstm.hidden_scale = hidden.scale();
      lstm.hidden_zero_point = static_cast<int32_t>(hidden.zero_point());
    }
    return lstm;
  }

 private:
  lockstep_tensor View(int index) const {
    const Tensor& tensor = model_.tensors[index];
    lockstep_tensor view = {.data = data_[index],
                            .present = 1,
                            .constant = tensor.data.has_value(),
                            .type = tensor.type,
                            .rank = static_cast<int32_t>(tensor.shape.size()),
                            .count = static_cast<int32_t>(ElementCount(tensor.shape))};
    std::copy(tensor.shape.begin(), tensor.shape.end(), view.shape);
    if (!IsFloat(tensor.type)) {
      view.scale = tensor.scale();
      view.zero_point = static_cast<int32_t>(tensor.zero_point());
    }
    return view;
  }

  const Tensor& Intermediate(int position) const {
    return model_.tensors[model_.intermediates[position]];
  }

  lockstep_gate Gate(int gate, Mode mode) const {
    lockstep_gate view = {.w = Input(lstm_input::kW[gate]),
                          .r = Input(lstm_input::kR[gate]),
                          .bias = Input(lstm_input::kBias[gate]),
                          .peephole = Input(lstm_input::kPeephole[gate]),
                          .unit = 0x1p-12f};
    if (model_.Input(lstm_input::kNorm[LOCKSTEP_FORGET_GATE])) {
      view.norm = Input(lstm_input::kNorm[gate]);
      if (mode == LOCKSTEP_LSTM_INT8) view.unit = Intermediate(gate).scale();
    }
    return view;
  }

  const Model& model_;
  std::span<void* const> data_;
};

}  // namespace

lockstep_op Decode(const Model& model, std::span<void* const> data) {
  const Decoder decoder(model, data);
  lockstep_op op = {.mode = *ModeOf(model), .activation = model.options.activation};
  switch (model.op) {
    case Op::kAdd:
      op.add = {decoder.Input(add_input::kA), decoder.Input(add_input::kB), decoder.Output()};
      break;
    case Op::kRnn:
      op.rnn = {decoder.Input(rnn_input::kW), decoder.Input(rnn_input::kR),
                decoder.Input(rnn_input::kBias)};
      op.sequence = decoder.Sequence(op.rnn, rnn_input::kH);
      break;
    case Op::kLstm:
      op.lstm = decoder.Lstm(op.mode);
      op.sequence = decoder.Sequence(op.lstm.gates[LOCKSTEP_OUTPUT_GATE], lstm_input::kH);
      break;
  }
  return op;
}

}  // namespace lockstep
