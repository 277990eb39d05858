// Real runtimes, each reached through a Python adapter in a private environment.
#pragma once

#include <string_view>

#include "models/formats/tflite_writer.h"

namespace lockstep {

struct Runtime {
  std::string_view name;
  std::string_view summary;
  std::string_view adapter;       // in share/adapters
  std::string_view requirements;  // in share/adapters; rows that name one file share an environment
  std::string_view variable;      // "NAME=value", to tell apart the rows of one adapter
  std::string_view profile = "litert";
  std::string_view waivers;  // in share/waivers, if it has any
  FileFormat format = FileFormat::kTflite;
  enum Needs : uint8_t { kNothing, kArm64, kGpu } needs = kNothing;  // emulated where it is missing
};

inline constexpr Runtime kRuntimes[] = {
    {.name = "litert",
     .summary = "LiteRT's built-in kernels",
     .adapter = "litert_adapter.py",
     .requirements = "litert.txt",
     .variable = "LOCKSTEP_LITERT_RESOLVER=BUILTIN_WITHOUT_DEFAULT_DELEGATES",
     .profile = "litert-x86",
     .waivers = "litert.toml"},
    {.name = "litert-ref",
     .summary = "LiteRT's reference kernels",
     .adapter = "litert_adapter.py",
     .requirements = "litert.txt",
     .variable = "LOCKSTEP_LITERT_RESOLVER=BUILTIN_REF",
     .waivers = "litert.toml"},
    {.name = "litert-xnnpack",
     .summary = "XNNPACK, LiteRT's default delegate",
     .adapter = "xnnpack_adapter.py",
     .requirements = "litert.txt",
     .variable = "LOCKSTEP_LITERT_RESOLVER=BUILTIN",
     .profile = "xnnpack",
     .waivers = "litert.toml"},
    {.name = "litert-arm64",
     .summary = "LiteRT's NEON kernels for AArch64",
     .adapter = "litert_adapter.py",
     .requirements = "litert.txt",
     .variable = "LOCKSTEP_LITERT_RESOLVER=BUILTIN_WITHOUT_DEFAULT_DELEGATES",
     .profile = "litert-neon",
     .waivers = "litert.toml",
     .needs = Runtime::kArm64},
    {.name = "litert-gpu",
     .summary = "LiteRT's GPU accelerator, through WebGPU and Vulkan",
     .adapter = "litert_gpu_adapter.py",
     .requirements = "litert.txt",
     .profile = "float16-gpu",
     .waivers = "litert-gpu.toml",
     .needs = Runtime::kGpu},
    {.name = "tflite-micro",
     .summary = "tflite-micro's portable kernels",
     .adapter = "micro_adapter.py",
     .requirements = "micro.txt",
     .profile = "micro",
     .waivers = "micro.toml"},
    {.name = "tvm",
     .summary = "Apache TVM's TFLite importer, compiled with LLVM",
     .adapter = "tvm_adapter.py",
     .requirements = "tvm.txt",
     .profile = "tvm",
     .waivers = "tvm.toml"},
    {.name = "onert",
     .summary = "Samsung ONE's runtime and its cpu backend, given .circle",
     .adapter = "onert_adapter.py",
     .requirements = "onert.txt",
     .profile = "onert",
     .waivers = "onert.toml",
     .format = FileFormat::kCircle},
};

}  // namespace lockstep
