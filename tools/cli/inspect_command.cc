// `inspect`: what a model file holds of our operators.
#include <fmt/core.h>

#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "conformance/judge/profile_file.h"
#include "conformance/report/report_json.h"
#include "models/formats/model_file.h"
#include "models/ops/validate.h"
#include "models/recipe/kind.h"
#include "tools/cli/command.h"
#include "tools/cli/delivery.h"

namespace lockstep {
namespace {

constexpr size_t kMaxIntermediates = 32;  // a damaged file can have millions

// In the words of recipes.
std::vector<std::string> OptionWords(const Model& model) {
  const Recipe options = OptionsOf({.model = model});
  std::vector<std::string> words;
  if (Info(model.op).kind != OperatorKind::kUnary)
    words.push_back(fmt::format("act={}", kActivationNames[options.activation]));
  if (model.options.pot_scale_int16 && model.Input(0) && model.Input(0)->type == LOCKSTEP_INT16)
    words.emplace_back("pot_scale_int16");
  for (const RecipeWord& word : KindOf(options).words) {
    if (word.kind != WordKind::kStructure || !word.IsOf(model.op)) continue;
    if (!word.IsDefault(options)) {
      words.push_back(word.Text(options));
    } else if (word.name == "time_major") {
      words.emplace_back("batch_major");
    }
  }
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

std::string OperatorText(const FileOperator& op) {
  std::string text;
  const Model& model = op.model;
  const std::optional<Mode> mode = ModeOf(model);
  std::string title =
      fmt::format("#{}.{} {} {}", op.subgraph, op.position, Info(model.op).schema_name,
                  mode ? Info(*mode).name : "(no mode)");
  for (const std::string& word : OptionWords(model)) title += " " + word;
  text += fmt::format("\n{}\n", title);
  // Weights and biases are left to the JSON.
  for (const InputRole role : {InputRole::kValue, InputRole::kState}) {
    for (const int position : PositionsOf(model.op, role)) {
      if (const Tensor* input = model.Input(position))
        text += fmt::format("  {}  {}\n", InputName(model.op, position), TensorText(*input));
    }
  }
  const std::vector<Inferred> inferred = InferStatic(model);
  for (size_t position = 0; position < op.stored_outputs.size(); ++position) {
    const Inferred& output = op.stored_outputs[position];
    const std::string stored = TypedShape(output.type, output.shape);
    text += fmt::format("  {}  {} ({})\n", OutputName(model.op, position),
                        TensorText(model.tensors[model.outputs[position]]),
                        position < inferred.size() && inferred[position] == output
                            ? "inferred, as stored"
                        : op.problems.empty() ? "inferred; stored as " + stored
                                              : "stored as " + stored);
  }
  for (size_t position = 0; position < std::min(model.intermediates.size(), kMaxIntermediates);
       ++position) {
    const Tensor& tensor = model.tensors[model.intermediates[position]];
    if (tensor.scale() == 0) continue;
    text += fmt::format("  intermediate {}  scale={} zero_point={}\n", position, tensor.scale(),
                        tensor.zero_point());
  }
  for (const std::string& note : op.notes) text += fmt::format("  note: {}\n", note);
  for (const std::string& problem : op.problems) text += fmt::format("  INVALID: {}\n", problem);
  return text;
}

Json OutputJson(const std::vector<Inferred>& outputs, size_t position) {
  if (position >= outputs.size()) return nullptr;
  return {{"type", TypeName(outputs[position].type)}, {"shape", outputs[position].shape}};
}

Json OperatorJson(const FileOperator& op) {
  const Model& model = op.model;
  const std::optional<Mode> mode = ModeOf(model);
  Json inputs = Json::array();
  for (int position = 0; position < std::ssize(model.inputs); ++position) {
    const Tensor* input = model.Input(position);
    if (!input || position >= std::ssize(Info(model.op).inputs)) continue;
    inputs.push_back({{"role", InputName(model.op, position)},
                      {"name", Printable(input->name)},
                      {"type", TypeName(input->type)},
                      {"shape", input->declared_shape()},
                      {"constant", input->data.has_value()},
                      {"scale", input->scale()},
                      {"zero_point", input->zero_point()}});
  }
  Json intermediates = Json::array();
  for (size_t position = 0; position < std::min(model.intermediates.size(), kMaxIntermediates);
       ++position) {
    const Tensor& tensor = model.tensors[model.intermediates[position]];
    intermediates.push_back({{"name", Printable(tensor.name)},
                             {"scale", tensor.scale()},
                             {"zero_point", tensor.zero_point()}});
  }
  return {{"op", Info(model.op).schema_name},
          {"subgraph", op.subgraph},
          {"position", op.position},
          {"mode", mode ? Json(Info(*mode).name) : Json()},
          {"options", OptionWords(model)},
          {"inputs", std::move(inputs)},
          {"intermediates", std::move(intermediates)},
          {"stored_output", OutputJson(op.stored_outputs, 0)},
          {"inferred_output", OutputJson(InferStatic(model), 0)},
          {"stored_backward_output", OutputJson(op.stored_outputs, 1)},
          {"inferred_backward_output", OutputJson(InferStatic(model), 1)},
          {"valid", op.problems.empty()},
          {"faults", op.problems},
          {"notes", op.notes}};
}

// One operator a line, so that the whole document is never in memory as a tree.
std::string JsonText(const std::string& path, const ModelFile& file) {
  std::string text =
      fmt::format(R"({{"format": 1, "model": {}, "unchecked": {}, "operators": [)",
                  Dump(Printable(path)), Dump(UncheckedJson(file.coverage().unchecked)));
  const char* separator = "\n";
  for (const FileOperator& op : file.operators()) {
    text.append(std::exchange(separator, ",\n")).append(OperatorJson(op).dump());
  }
  return text + "\n]}\n";
}

class InspectCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    return {{"MODEL", &path_, "FILE", "A .tflite or .circle file, or a C array of one",
             /*required=*/true},
            {"--profile", &profile_, "NAME|FILE", "The arithmetic, which decides what is valid"},
            OutputFlag("--json", &json_, "Also write the operators as JSON")};
  }

  int Run(const Environment& environment) override {
    const ModelFile file(path_, LoadProfile(profile_, environment.share).arithmetic.micro_lstm);
    std::vector<std::string> counts;
    for (const OperatorRow& info : kOperators) {
      const auto count = std::ranges::count(file.operators(), info.op,
                                            [](const FileOperator& op) { return op.model.op; });
      if (count > 0 || !info.on_request())
        counts.push_back(fmt::format("{} {}", count, info.short_name));
    }
    const auto invalid = std::ranges::count_if(
        file.operators(), [](const FileOperator& op) { return !op.problems.empty(); });
    std::string text =
        fmt::format("{}: {} and {} other operators in {} subgraph{}\n", Printable(path_),
                    Join(counts, ", "), file.coverage().operators - std::ssize(file.operators()),
                    file.subgraph_count(), file.subgraph_count() == 1 ? "" : "s");
    for (const FileOperator& op : file.operators()) text += OperatorText(op);
    const std::vector<std::string> lines = CoverageLines(file.coverage());
    if (!file.coverage().among.empty()) text += '\n' + Join(lines, "\n") + '\n';
    const int code = Deliver(invalid == 0 ? kExitOk : kExitBadInput,
                             {{json_, [&] { return JsonText(path_, file); }}}, text);
    if (invalid > 0)
      Say(fmt::format("lockstep: {} has {} invalid operator{}", path_, invalid,
                      invalid == 1 ? "" : "s"));
    return code;
  }

 private:
  std::string path_, json_, profile_ = "litert";
};

}  // namespace

std::unique_ptr<Command> MakeInspectCommand() { return std::make_unique<InspectCommand>(); }

}  // namespace lockstep
