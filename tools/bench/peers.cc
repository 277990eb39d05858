#include "tools/bench/peers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "conformance/targets/installation.h"
#include "conformance/targets/process.h"
#include "models/base/error.h"
#include "models/base/files.h"
#include "models/base/text.h"
#include "models/formats/npy.h"
#include "models/formats/tflite_writer.h"
#include "models/ops/instance.h"
#include "models/ops/view.h"
#include "models/recipe/recipe.h"

namespace lockstep::bench {
namespace {

constexpr double kReplySeconds = 300;

class TimedPeer : public Timed {
 public:
  TimedPeer(Peers& peers, std::string name) : peers_(peers), name_(std::move(name)) {}

  double Time(int64_t count) override {
    const std::string reply = peers_.Ask(fmt::format("time {} {}", name_, count));
    overhead_ = std::min(overhead_, std::stod(reply.substr(reply.find(' '))));
    return std::stod(reply);
  }
  double Overhead() const override { return overhead_; }

 private:
  Peers& peers_;
  std::string name_;
  double overhead_ = HUGE_VAL;
};

// ONNX has no layer norm, projection or integer LSTM, and peers.py maps no other option.
bool FitsOnnx(const lockstep_op& op) {
  const auto is_plain = [](const lockstep_gate& gate) {
    return gate.w.constant && !IsDiagonal(gate) && !gate.peephole.present && !gate.norm.present;
  };
  return (op.mode == LOCKSTEP_LSTM_FLOAT || op.mode == LOCKSTEP_LSTM_HYBRID_ASYM) &&
         op.activation == LOCKSTEP_TANH && op.sequence.time_major && !op.lstm.projection.present &&
         std::ranges::all_of(op.lstm.gates, is_plain);
}

// LiteRT gets model.tflite, the indices of the fed tensors, and their values. ONNX Runtime gets
// each operand and its scale by position.
void WriteFiles(const std::string& folder, const Case& test) {
  std::filesystem::create_directories(folder);
  const Model& model = test.model;
  WriteFile(folder + "/model.tflite", WriteModel(model));

  Instance instance(model);
  instance.Apply(test.calls[0]);
  const std::vector<int> fed = model.FedTensors();
  Array indices = Array::Zeros(LOCKSTEP_INT32, {static_cast<int>(fed.size())});
  std::ranges::copy(fed, indices.As<int32_t>().begin());
  WriteNpy(folder + "/fed.npy", indices);
  for (const int index : fed) {
    WriteNpy(fmt::format("{}/tensor{}.npy", folder, index), instance.value(index));
  }

  Array scales = Array::Zeros(LOCKSTEP_FLOAT32, {static_cast<int>(model.inputs.size())});
  for (int position = 0; position < scales.size(); ++position) {
    if (!model.Input(position)) continue;
    scales.Set(position, model.Input(position)->scale());
    WriteNpy(fmt::format("{}/operand{}.npy", folder, position),
             instance.value(model.inputs[position]));
  }
  WriteNpy(folder + "/scales.npy", scales);
}

}  // namespace

Peers::Peers(const std::string& share) {
  const std::string python = Installation::OfPython(share + "/adapters/peers.txt").Get();
  folder_ = std::filesystem::temp_directory_path() / "lockstep-bench-XXXXXX";
  if (!mkdtemp(folder_.data())) throw InputError("cannot create " + Printable(folder_));
  process_.reset(new Process(
      {{python, "-I", share + "/adapters/peers.py", folder_}, {"OPENBLAS_NUM_THREADS=1"}}));
}

Peers::~Peers() {
  process_.reset();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Peers::Ask(const std::string& request) {
  const std::string line = request + "\n";
  std::span input(reinterpret_cast<const uint8_t*>(line.data()), line.size());
  const Deadline deadline = After(kReplySeconds);
  Bytes reply;
  while (reply.empty() || reply.back() != '\n') {
    if (process_->Pump(input, reply, deadline) == Process::Event::kOutput) continue;
    const std::string fate = process_->Finish(After(1));
    throw InputError(
        fmt::format("the peers' process {} at '{}'\n{}", fate, request, process_->TakeErrors()));
  }
  return Printable(std::string(reply.begin(), reply.end() - 1));
}

std::vector<Peers::Peer> Peers::Load(const Case& test, const Array& expected) {
  Instance instance(test.model);
  const lockstep_op& op = instance.View();
  Recipe tiny(op.mode);
  tiny.time_major = test.model.options.time_major;
  WriteFiles(folder_ + "/workload", test);
  WriteFiles(folder_ + "/tiny", RecipeCase(tiny));
  WriteNpy(folder_ + "/expected.npy", expected);
  std::vector<std::string> names = {"litert"};
  // XNNPACK takes neither the RNN nor the LSTM.
  if (test.model.op == Op::kAdd) names.emplace_back("litert-xnnpack");
  if (FitsOnnx(op)) names.emplace_back("onnxruntime");

  std::vector<Peer> peers;
  for (const std::string& name : names) {
    const std::string reply = Ask("load " + name);
    peers.push_back(
        {name, reply.substr(reply.find(' ') + 1),
         reply.starts_with("ready") ? std::make_unique<TimedPeer>(*this, name) : nullptr});
  }
  return peers;
}

}  // namespace lockstep::bench
