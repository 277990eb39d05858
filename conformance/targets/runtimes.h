// Real runtimes, each reached through a Python adapter in a private environment.
#pragma once

#include <string_view>

#include "models/tflite_writer.h"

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
};

inline constexpr Runtime kRuntimes[] = {
    {.name = "litert",
     .summary = "LiteRT's built-in kernels",
     .adapter = "litert_adapter.py",
     .requirements = "litert.txt"},
};

}  // namespace lockstep
