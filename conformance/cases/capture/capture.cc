#include "conformance/cases/capture/capture.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "conformance/targets/installation.h"
#include "conformance/targets/process.h"
#include "conformance/targets/protocol/message.h"
#include "conformance/targets/runtimes.h"
#include "models/saved/given_inputs.h"

namespace lockstep {
namespace {

using wire::Kind;

static_assert(kRuntimes[0].name == "litert");

std::string Ask(const ModelFile& file, const std::vector<Array>& inputs, const std::string& share,
                double seconds) {
  wire::MessageWriter request;
  request.Add({.kind = Kind::Load, .bytes = file.bytes()});
  for (const FileOperator& op : file.operators())
    request.Add({.kind = Kind::Watch, .shape = {op.subgraph, op.position}});
  for (const Array& input : inputs)
    request.Add(
        {.kind = Kind::Write, .type = input.type, .shape = input.shape, .bytes = input.bytes});

  const std::string python =
      Installation::OfPython(fmt::format("{}/adapters/{}", share, kRuntimes[0].requirements)).Get();
  const CommandLine command = {{python, "-I", "-B", share + "/adapters/capture.py"}};
  return OutputOf("LiteRT cannot run the model: it", command, seconds, request.Finish());
}

}  // namespace

Capture RunWholeModel(const ModelFile& file, const std::vector<std::string>& inputs,
                      const std::string& share, double seconds) {
  Capture capture;
  const std::vector<Array> values =
      GivenInputs(inputs).For(InputsOfGraph(file.bytes()), capture.notes);
  const std::string text = Ask(file, values, share, seconds);
  const Bytes answer(text.begin(), text.end());
  for (const wire::Item& item : wire::ParseMessage(answer)) {
    if (item.kind == Kind::Reached) {
      capture.arrivals.push_back({item.number, item.shape.at(0)});
    } else if (item.kind == Kind::Value) {
      capture.arrivals.back().inputs[item.number] = {item.type, item.shape,
                                                     Bytes(item.bytes.begin(), item.bytes.end())};
    } else {
      throw InputError(Printable(item.text(), /*keep_newlines=*/true));
    }
  }
  return capture;
}

}  // namespace lockstep
