#include "conformance/targets/litert_build.h"

namespace lockstep {

void SetTermsOfBuild(TargetInfo& info, const std::string& share) {
  const Capabilities can = info.capabilities();
  if (can.build_of.empty()) return;
  std::string& build_of = info.identity[kBuildOfKey];
  const std::string& machine = info.identity["machine"];
  const bool xnnpack = build_of == "litert-xnnpack", reference = build_of == "litert-ref";
  const bool arm = machine == "aarch64" || machine.starts_with("arm");
  if (arm) build_of = xnnpack ? "litert-arm64 litert-xnnpack" : "litert-arm64";

  // The C API has the processor flush subnormals during each call, and Python's does not.
  const std::string plain = can.uses_c_api ? "tflite" : "litert";
  if (can.delegate) {
    info.profile = plain;  // its own arithmetic is not known, so the strictest
    info.waivers = share + "/waivers/delegate.toml";
  } else if (xnnpack) {
    info.profile = arm ? "xnnpack-neon" : "xnnpack";
  } else {
    info.profile = plain + (arm ? "-neon" : reference ? "" : "-x86");
  }
}

}  // namespace lockstep
