#include "conformance/targets/worker/shared_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "conformance/targets/protocol/processor.h"

namespace lockstep {
namespace {

constexpr std::string_view kIsOfNpu =
    "It is part of an NPU's plugin, for --target litert-npu:FOLDER.";

// What a library is, by a function that only such a one exports.
constexpr std::pair<const char*, std::string_view> kKinds[] = {
    {"lockstep_get_port", "It is a port, for --target port:LIBRARY."},
    {"tflite_plugin_create_delegate", "It is a delegate, for --delegate LIBRARY."},
    {"TfLiteInterpreterCreate", "It has the TFLite C API, for --target tflite:LIBRARY."},
    {"LiteRtCompilerPluginQueryInterface", kIsOfNpu},
    {"LiteRtGetCompilerPluginVersion", kIsOfNpu},
    {"LiteRtDispatchQueryInterface", kIsOfNpu},
    {"LiteRtDispatchGetApi", kIsOfNpu},
    {"LiteRtCreateCompiledModel", "It has only LiteRT's newer API, which takes no RNN or LSTM."}};

}  // namespace

// A bare file name would send the loader to the system's folders.
SharedLibrary::SharedLibrary(const std::string& path) : path_(std::filesystem::absolute(path)) {
  // The loader's own word for another processor's library is "No such file or directory".
  const std::string_view theirs = ProcessorOf(path), ours = OwnProcessor();
  if (theirs != ours)
    throw InputError(fmt::format("{} is built for {}, not {}", path, theirs, ours));
  // Global, since a delegate may leave the functions of the C API for the loader to find.
  handle_ = dlopen(path_.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (!handle_) throw InputError(dlerror());
}

void* SharedLibrary::Symbol(const char* name) const { return dlsym(handle_, name); }

void SharedLibrary::Lacks(const char* name) const {
  const std::string problem = fmt::format("{}: undefined symbol: {}", path_, name);
  for (const auto& [function, kind] : kKinds) {
    if (Symbol(function)) throw InputError(fmt::format("{}. {}", problem, kind));
  }
  throw InputError(problem);
}

}  // namespace lockstep
