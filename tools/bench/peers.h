// LiteRT, ONNX Runtime and oneDNN, timed by peers.py in a process of its own.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/ops/case.h"
#include "models/recipe/recipe.h"
#include "tools/bench/timed.h"

namespace lockstep {
class Process;
}

namespace lockstep::bench {

inline constexpr char kLiteRt[] = "litert", kXnnpack[] = "litert-xnnpack", kOnnx[] = "onnxruntime",
                      kOneDnn[] = "onednn", kLowered[] = "lowered-xnnpack";

// The same operator at a size where nearly all of its time is that of the call.
Recipe TinyTwin(const Case& test);

class Peers {
 public:
  struct Peer {
    std::string name;
    std::string note;              // its version, or why it cannot be timed
    std::unique_ptr<Timed> timed;  // holds until the next Load
  };

  // Installs the pinned packages on first use. Throws InputError.
  Peers(const std::string& share, bool avx2_only);
  ~Peers();

  // The peers that have the case's operator. Each must come near `expected` to be timed.
  std::vector<Peer> Load(const Case& test, const Array& expected);

  // One line of the protocol in peers.py, and its reply.
  std::string Ask(const std::string& request);

 private:
  std::string folder_;
  std::unique_ptr<Process> process_;
};

}  // namespace lockstep::bench
