// The worker behind `port:LIBRARY`.
#include <dlfcn.h>

#include "conformance/worker/serve.h"
#include "models/base/error.h"

int main(int argc, char** argv) {
  return lockstep::Serve([&] {
    if (argc != 2) throw lockstep::InputError("this worker takes one argument: a shared library");
    void* const library = dlopen(argv[1], RTLD_NOW);
    void* const symbol = library ? dlsym(library, "lockstep_get_port") : nullptr;
    if (!symbol) throw lockstep::InputError(dlerror());
    return reinterpret_cast<decltype(&lockstep_get_port)>(symbol)();
  });
}
