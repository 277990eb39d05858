// The worker behind --target fault:NAME.
#include "conformance/worker/serve.h"
#include "fuzz/faults/fault.h"

int main(int argc, char** argv) {
  namespace faults = lockstep::faults;
  std::string_view name = argc == 2 ? argv[1] : "";
  const bool hidden_state = name.ends_with(faults::kHiddenSuffix);
  if (hidden_state) name.remove_suffix(faults::kHiddenSuffix.size());
  lockstep_port port;
  return lockstep::Serve([&] {
    port = faults::PlantedPort(faults::FindFault(name), hidden_state);
    return &port;
  });
}
