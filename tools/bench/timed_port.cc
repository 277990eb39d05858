#include "tools/bench/timed_port.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/targets/eigen/eigen_port.h"
#include "models/ops/instance.h"
#include "optimized/ports.h"

namespace lockstep::bench {
namespace {

constexpr std::string_view kLibraryPrefix = "port:";

std::vector<optimized::NamedPort> BuiltInPorts() {
  std::vector<optimized::NamedPort> ports = {{"reference", reference::Port}, {"eigen", EigenPort}};
  std::ranges::copy(optimized::kHostPorts, std::back_inserter(ports));
  return ports;
}

const lockstep_port* LoadLibrary(const std::string& target) {
  const auto path = std::filesystem::absolute(target.substr(kLibraryPrefix.size()));
  void* const library = dlopen(path.c_str(), RTLD_NOW);
  void* const symbol = library ? dlsym(library, "lockstep_get_port") : nullptr;
  if (!symbol) throw InputError(dlerror());
  return reinterpret_cast<decltype(&lockstep_get_port)>(symbol)();
}

void Require(lockstep_status status) {
  if (status != LOCKSTEP_OK) throw InputError("a port refused a case that it ran in its worker");
}

}  // namespace

std::vector<std::string> NativeTargets() {
  std::vector<std::string> names = {"reference", "eigen"};
  for (const auto& [name, port] : optimized::kHostPorts) {
    if (port()) names.emplace_back(name);
  }
  return names;
}

void RequireNative(const std::string& target) {
  if (Folded(target).starts_with(kLibraryPrefix)) return;
  std::vector<std::string> names;
  for (const auto& [name, port] : BuiltInPorts()) {
    if (names.emplace_back(name) == Folded(target)) return;
  }
  throw InputError(fmt::format(
      "cannot time {}: only {} and port:LIBRARY run in this process, and an emulator's time says "
      "nothing. --peers adds other runtimes.",
      Printable(target), fmt::join(names, ", ")));
}

const lockstep_port& NativePort(const std::string& target) {
  const auto ports = BuiltInPorts();
  const auto built_in = std::ranges::find(ports, Folded(target), &optimized::NamedPort::name);
  const lockstep_port* port = built_in != ports.end() ? built_in->port() : LoadLibrary(target);
  if (!port) throw InputError(fmt::format("this processor cannot run {}", Printable(target)));
  return *port;
}

TimedPort::TimedPort(const lockstep_port& port, const reference::Arithmetic& arithmetic,
                     const Case& test)
    : port_(port) {
  Instance instance(test.model);
  instance.Apply(test.calls[0]);
  Model model = test.model;
  std::vector<void*> data;
  for (int index = 0; index < std::ssize(model.tensors); ++index) {
    const Array& value = instance.value(index);
    model.tensors[index].type = value.type;
    model.tensors[index].shape = value.shape;
    data.push_back(Allocate(value.bytes.size()));
    std::ranges::copy(value.bytes, static_cast<uint8_t*>(data.back()));
  }
  view_ = Decode(model, data);
  derived_ = reference::Derive(view_.op, arithmetic);
  view_.SetDerived(&derived_);
  reference::DeriveChannels(view_);

  Require(port.query(&view_.op, &sizes_));
  persistent_ = Allocate(sizes_.persistent);
  scratch_ = Allocate(sizes_.scratch);
  if (port.prepare) Require(port.prepare(&view_.op, persistent_));
  if (port.reset) Require(port.reset(&view_.op, persistent_));
  const char* path = nullptr;
  Require(port.invoke(&view_.op, persistent_, scratch_, &path));
  first_output_ = instance.Result().outputs[0];
  std::copy_n(static_cast<uint8_t*>(data[model.outputs[0]]), first_output_.bytes.size(),
              first_output_.bytes.begin());
}

double TimedPort::Time(int64_t count) {
  const char* path = nullptr;
  return MeanNanoseconds(count, [&] { port_.invoke(&view_.op, persistent_, scratch_, &path); });
}

// Aligned to a cache line, as LiteRT's tensors are.
void* TimedPort::Allocate(size_t bytes) {
  const size_t alignment = std::max<size_t>(port_.alignment, LOCKSTEP_WORKSPACE_ALIGNMENT);
  size_t space = bytes + port_.overread + alignment;
  void* start = buffers_.emplace_back(space).data();
  return std::align(alignment, bytes, start, space);
}

}  // namespace lockstep::bench
