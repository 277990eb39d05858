#include "conformance/tflite/graph_run.h"

#include <algorithm>
#include <map>
#include <optional>

#include "models/formats/tflite_file.h"

namespace lockstep::tflite {
namespace {

using wire::Kind;
using Arrays = std::map<int, Array>;  // by tensor

Array ArrayIn(const wire::Item& item) {
  return {item.type, item.shape, Bytes(item.bytes.begin(), item.bytes.end())};
}

// All of them for each frame, since the arena may use an input's memory again.
void PutInputs(ModelInterpreter& interpreter, const Arrays& inputs) {
  bool resized = false;
  for (const auto& [tensor, value] : inputs) {
    if (value.shape == interpreter.ShapeOf(tensor)) continue;
    interpreter.Resize(tensor, value.shape);
    resized = true;
  }
  if (resized) interpreter.Allocate();
  for (const auto& [tensor, value] : inputs) interpreter.Put(tensor, value.bytes);
}

}  // namespace

void RunGraph(const CApi& api, const ExternalDelegate* delegate,
              std::span<const wire::Item> commands, wire::MessageWriter& response) {
  const Bytes file(commands[0].bytes.begin(), commands[0].bytes.end());  // which aligns it
  TfliteFile parsed(file);
  const schema::Subgraph& main = *parsed.root().subgraphs()->Get(0);
  std::optional<ModelInterpreter> interpreter;
  // No call of the C API resets a resource variable.
  const auto load = [&] {
    interpreter.emplace(api, delegate, parsed.Copy(main.inputs()), parsed.Copy(main.outputs()),
                        file);
    interpreter->AllowFallback();
    interpreter->Allocate();
  };
  load();
  std::vector<int> outputs;
  std::map<int, int> carries;  // by input
  Arrays inputs;
  for (const wire::Item& command : commands.subspan(1)) {
    if (command.kind == Kind::Read) outputs.push_back(command.number);
    if (command.kind == Kind::Carry) carries[command.number] = command.shape.at(0);
    if (command.kind == Kind::Write) inputs[command.number] = ArrayIn(command);
    if (command.kind == Kind::Reset) load();
    if (command.kind != Kind::Invoke) continue;
    PutInputs(*interpreter, inputs);
    interpreter->Invoke();
    for (const int output : outputs) response.Add(interpreter->Read(output));
    Arrays next;
    for (const auto& [input, from] : carries)
      next[input] = inputs.contains(from) ? inputs[from] : ArrayIn(interpreter->Read(from));
    for (auto& [input, value] : next) inputs[input] = std::move(value);
  }
  if (!delegate) return;
  response.AddText(Kind::Path, interpreter->Taker() ? interpreter->Taker() : "delegate");
  for (const int tensor : interpreter->Delegated()) response.Add({Kind::Delegated, tensor});
}

}  // namespace lockstep::tflite
