// The worker behind `port:LIBRARY`.
#include "base/error.h"
#include "conformance/targets/worker/serve.h"
#include "conformance/targets/worker/shared_library.h"

int main(int argc, char** argv) {
  return lockstep::Serve([&] {
    if (argc != 2) throw lockstep::InputError("this worker takes one argument: a shared library");
    decltype(&lockstep_get_port) get_port = nullptr;
    lockstep::SharedLibrary(argv[1]).Require("lockstep_get_port", get_port);
    return get_port();
  });
}
