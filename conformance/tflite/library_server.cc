#include "conformance/tflite/library_server.h"

#include "base/words.h"
#include "conformance/targets/protocol/file_stamp.h"
#include "conformance/tflite/graph_run.h"
#include "conformance/tflite/library_session.h"
#include "models/formats/tflite_reader.h"
#include "models/formats/tflite_writer.h"

namespace lockstep::tflite {

LibraryServer::LibraryServer(const std::string& library, const DelegateChoice& delegate)
    : library_(library), api_(library_), choice_(delegate) {
  if (!delegate.library.empty()) delegate_.emplace(delegate.library, delegate.options);
}

Server::Description LibraryServer::Describe() const {
  // TFLite never gives a delegate an output in an input's place.
  Description description = {.runs_in_place = api_.set_allocation && !delegate_,
                             .runs_graphs = true};
  auto& properties = description.properties;
  properties = {{"name", "TFLite"},
                {kCApiKey, "yes"},
                {"version", api_.version()},
                {kOperatorsKey, "yes"},
                {kBuildOfKey, "litert"},
                {"library", library_.path()},
                {"library_stamp", wire::FileStamp(library_.path())}};
  if (!delegate_) {
    if (HasDefaultDelegate()) properties[kBuildOfKey] = "litert-xnnpack";
    return description;
  }
  properties.insert(
      {{"delegate", delegate_->path()}, {"delegate_stamp", wire::FileStamp(delegate_->path())}});
  if (!choice_.options.empty()) properties["delegate_options"] = Join(choice_.options, " ");
  if (!choice_.scope.empty()) properties["scope"] = choice_.scope;
  return description;
}

std::unique_ptr<Session> LibraryServer::Load(wire::ByteView file, const SessionOptions& options) {
  // The copy aligns it.
  if (options.pass == 0) model_ = ReadSingleOperator(Bytes(file.begin(), file.end()));
  return std::make_unique<LibrarySession>(api_, delegate_ ? &*delegate_ : nullptr, pool_, model_,
                                          file, options);
}

void LibraryServer::RunGraph(std::span<const wire::Item> commands, wire::MessageWriter& response) {
  tflite::RunGraph(api_, delegate_ ? &*delegate_ : nullptr, commands, response);
}

// That is fixed when the library is built, and no call turns it off.
bool LibraryServer::HasDefaultDelegate() const try {
  const Tensor tensor = {.shape = {1}};
  const Model add = {.tensors = {tensor, tensor, tensor}, .inputs = {0, 1}, .outputs = {2}};
  const Bytes file = WriteModel(add, FileFormat::kTflite);
  ModelInterpreter interpreter(api_, nullptr, add.inputs, add.outputs, file);
  interpreter.Allocate();
  return interpreter.Taker() != nullptr;
} catch (const Refusal&) {
  return false;  // a build need not have ADD
}

}  // namespace lockstep::tflite
