// The worker behind --target fault:NAME.
#include "conformance/worker/serve.h"
#include "fuzz/faults/fault.h"

int main(int argc, char** argv) {
  lockstep_port port;
  return lockstep::Serve([&] {
    port = lockstep::faults::PlantedPort(lockstep::faults::FindFault(argc == 2 ? argv[1] : ""));
    return &port;
  });
}
