// $FAULT names the path, and without it the port lists them all. With $RIGHT the path has no bug,
// and with $LABELS the port says which path it took.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "reference/reference.h"
#include "tools/e2e/fast_paths/fast_path.h"

namespace fast_paths {
namespace {

const FastPath* chosen;
bool is_right, has_labels;

lockstep_status Invoke(const lockstep_op* op, void*, void*, const char** path) {
  Call call(*op);
  const bool is_fast = chosen->takes(*op);
  if (has_labels) *path = is_fast ? "fast" : "general";
  is_fast && !is_right ? chosen->run(call) : call.Run();
  return LOCKSTEP_OK;
}

}  // namespace

void Call::Run() const {
  lockstep::Situations ignored;
  lockstep::reference::Invoke(op, {}, ignored);
}

extern "C" const lockstep_port* lockstep_get_port() {
  const char* const name = std::getenv("FAULT");
  for (const std::span paths : {RecurrentPaths(), MixedPaths()}) {
    for (const FastPath& path : paths) {
      if (!name) std::fprintf(stderr, "path: %s: %s\n", path.name, path.witness);
      if (name && std::string_view(name) == path.name) chosen = &path;
    }
  }
  if (!chosen) return nullptr;
  is_right = std::getenv("RIGHT"), has_labels = std::getenv("LABELS");
  const std::string_view witness = chosen->witness;
  static const std::string scope(witness.substr(0, witness.find(' ', witness.find(' ') + 1)));
  static const lockstep_port port = {
      .version = LOCKSTEP_PORT_VERSION,
      .scope = scope.c_str(),
      .query = [](const lockstep_op*, lockstep_sizes*) { return LOCKSTEP_OK; },
      .invoke = Invoke};
  return &port;
}

}  // namespace fast_paths
