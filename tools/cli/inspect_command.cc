// `inspect`: what a model file holds of our operators.
#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "models/base/error.h"
#include "models/base/files.h"
#include "models/base/json.h"
#include "models/base/text.h"
#include "models/formats/model_file.h"
#include "models/ops/validate.h"
#include "tools/cli/command.h"

namespace lockstep {
namespace {

// In the words of recipes.
std::vector<std::string> OptionWords(const Model& model) {
  const Options& options = model.options;
  std::vector<std::string> words = {fmt::format("act={}", kActivationNames[options.activation])};
  const auto add = [&](bool set, const std::string& word) {
    if (set) words.push_back(word);
  };
  if (model.op == Op::kAdd) {
    add(options.pot_scale_int16 && model.Input(0) && model.Input(0)->type == LOCKSTEP_INT16,
        "pot_scale_int16");
    add(model.Input(0) && model.Input(0) == model.Input(1), "same");
    return words;
  }
  words.emplace_back(options.time_major ? "time_major" : "batch_major");
  if (model.op == Op::kRnn) return words;
  bool diagonal = false;
  for (const int position : lstm_input::kR) {
    diagonal |= model.Input(position) && model.Input(position)->shape.size() == 1;
  }
  add(!model.Input(lstm_input::kW[LOCKSTEP_INPUT_GATE]), "cifg");
  add(model.Input(lstm_input::kPeephole[LOCKSTEP_FORGET_GATE]), "peephole");
  add(model.Input(lstm_input::kProjection), "projection");
  add(model.Input(lstm_input::kProjectionBias), "proj_bias");
  add(model.Input(lstm_input::kNorm[LOCKSTEP_FORGET_GATE]), "layer_norm");
  add(diagonal, "diagonal");
  add(model.inputs.size() == lstm_input::kShortCount, "inputs20");
  add(options.cell_clip != 0, fmt::format("cell_clip={}", options.cell_clip));
  add(options.proj_clip != 0, fmt::format("proj_clip={}", options.proj_clip));
  return words;
}

// A damaged file can have a million dimensions.
std::string TypedShape(Type type, const Shape& shape) {
  if (shape.size() > 16) return fmt::format("{} of rank {}", TypeName(type), shape.size());
  return TypeName(type) + ShapeText(shape);
}

std::string TensorText(const Tensor& tensor) {
  std::string text = TypedShape(tensor.type, tensor.declared_shape());
  if (tensor.data) text += " constant";
  if (!IsFloat(tensor.type) && tensor.scale() != 0) {
    text += fmt::format(" scale={} zero_point={}", tensor.scale(), tensor.zero_point());
  }
  return text;
}

// Weights and biases are left to the JSON.
std::vector<int> ShownInputs(Op op) {
  if (op == Op::kAdd) return {add_input::kA, add_input::kB};
  if (op == Op::kRnn) return {rnn_input::kX, rnn_input::kH};
  return {lstm_input::kX, lstm_input::kH, lstm_input::kC};
}

void PrintOperator(const FileOperator& op) {
  const Model& model = op.model;
  const std::optional<Mode> mode = ModeOf(model);
  std::string title = fmt::format("#{}.{} {} {}", op.subgraph, op.position, OpSchemaName(model.op),
                                  mode ? Info(*mode).name : "(no mode)");
  for (const std::string& word : OptionWords(model)) title += " " + word;
  fmt::print("\n{}\n", title);
  for (const int position : ShownInputs(model.op)) {
    if (const Tensor* input = model.Input(position)) {
      fmt::print("  {}  {}\n", InputName(model.op, position), TensorText(*input));
    }
  }
  if (op.stored_output) {
    const std::optional<Inferred> inferred = InferStatic(model);
    const std::string stored = TypedShape(op.stored_output->type, op.stored_output->shape);
    fmt::print("  y  {} ({})\n", TensorText(model.tensors[model.outputs[0]]),
               inferred == op.stored_output      ? "inferred, as stored"
               : inferred && op.problems.empty() ? "inferred; stored as " + stored
                                                 : "stored as " + stored);
  }
  for (const std::string& note : op.notes) fmt::print("  note: {}\n", note);
  for (const std::string& problem : op.problems) fmt::print("  INVALID: {}\n", problem);
}

Json OutputJson(const std::optional<Inferred>& output) {
  return output ? Json{{"type", TypeName(output->type)}, {"shape", output->shape}} : Json();
}

Json OperatorJson(const FileOperator& op) {
  const Model& model = op.model;
  const std::optional<Mode> mode = ModeOf(model);
  Json inputs = Json::array();
  for (int position = 0; position < std::ssize(model.inputs); ++position) {
    const Tensor* input = model.Input(position);
    if (!input || position >= lstm_input::kCount) continue;
    inputs.push_back({{"role", InputName(model.op, position)},
                      {"name", Printable(input->name)},
                      {"type", TypeName(input->type)},
                      {"shape", input->declared_shape()},
                      {"constant", input->data.has_value()},
                      {"scale", input->scale()},
                      {"zero_point", input->zero_point()}});
  }
  return {{"op", OpSchemaName(model.op)},
          {"subgraph", op.subgraph},
          {"position", op.position},
          {"mode", mode ? Json(Info(*mode).name) : Json()},
          {"options", OptionWords(model)},
          {"inputs", std::move(inputs)},
          {"stored_output", OutputJson(op.stored_output)},
          {"inferred_output", OutputJson(InferStatic(model))},
          {"valid", op.problems.empty()},
          {"faults", op.problems},
          {"notes", op.notes}};
}

// One operator a line, so that the whole document is never in memory as a tree.
std::string JsonText(const std::string& path, const ModelFile& file) {
  std::string text =
      fmt::format(R"({{"format": 1, "model": {}, "operators": [)", Json(Printable(path)).dump());
  const char* separator = "\n";
  for (const FileOperator& op : file.operators()) {
    text.append(std::exchange(separator, ",\n")).append(OperatorJson(op).dump());
  }
  return text + "\n]}\n";
}

class InspectCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    return {{"MODEL", &path_, "FILE", "A .tflite or .circle file", /*required=*/true},
            {"--json", &json_, "FILE", "Also write the operators as JSON"}};
  }

  int Run(const Environment&) override {
    const ModelFile file(path_);
    int counts[std::size(kOpNames)] = {}, invalid = 0;
    for (const FileOperator& op : file.operators()) {
      ++counts[static_cast<int>(op.model.op)];
      invalid += !op.problems.empty();
    }
    fmt::print("{}: {} ADD, {} RNN, {} LSTM and {} other operators in {} subgraph{}\n",
               Printable(path_), counts[0], counts[1], counts[2], file.other_operator_count(),
               file.subgraph_count(), file.subgraph_count() == 1 ? "" : "s");
    for (const FileOperator& op : file.operators()) PrintOperator(op);
    if (!json_.empty()) {
      RefuseToOverwrite(json_, path_);
      WriteFile(json_, JsonText(path_, file));
    }
    if (invalid == 0) return kExitOk;
    std::fflush(stdout);
    fmt::print(stderr, "lockstep: {} has {} invalid operator{}\n", Printable(path_), invalid,
               invalid == 1 ? "" : "s");
    return kExitBadInput;
  }

 private:
  static void RefuseToOverwrite(const std::string& output, const std::string& input) {
    std::error_code missing;
    if (std::filesystem::equivalent(output, input, missing)) {
      throw InputError("--json would overwrite the model " + input);
    }
  }

  std::string path_, json_;
};

}  // namespace

std::unique_ptr<Command> MakeInspectCommand() { return std::make_unique<InspectCommand>(); }

}  // namespace lockstep
