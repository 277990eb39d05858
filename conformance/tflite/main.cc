// The worker behind `tflite:LIBRARY`. On a device it takes the delegate's flags itself.
#include <getopt.h>

#include "base/error.h"
#include "conformance/targets/worker/serve.h"
#include "conformance/tflite/library_server.h"

namespace lockstep {
namespace {

constexpr char kUsage[] =
    "usage: tflite_worker LIBRARY [--delegate LIBRARY [--delegate-option KEY=VALUE]... "
    "[--delegate-scope SELECTION]]";

std::unique_ptr<Server> Open(int argc, char** argv) {
  constexpr option kFlags[] = {{"delegate", required_argument, nullptr, 'd'},
                               {"delegate-option", required_argument, nullptr, 'o'},
                               {"delegate-scope", required_argument, nullptr, 's'},
                               {}};
  DelegateChoice delegate;
  for (int flag = 0; (flag = getopt_long(argc, argv, "", kFlags, nullptr)) != -1;) {
    if (flag == '?' || *optarg == '\0') throw InputError(kUsage);
    (flag == 'd'   ? delegate.library
     : flag == 's' ? delegate.scope
                   : delegate.options.emplace_back()) = optarg;
  }
  if (optind != argc - 1) throw InputError(kUsage);
  delegate.Validate();
  return std::make_unique<tflite::LibraryServer>(argv[optind], delegate);
}

}  // namespace
}  // namespace lockstep

int main(int argc, char** argv) {
  return lockstep::Serve([&] { return lockstep::Open(argc, argv); });
}
