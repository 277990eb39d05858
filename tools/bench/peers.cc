#include "tools/bench/peers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "conformance/targets/installation.h"
#include "conformance/targets/process.h"
#include "models/formats/npy.h"
#include "models/formats/tflite_writer.h"
#include "models/lowered/lowered.h"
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

// ONNX Runtime and oneDNN get an LSTM only if it has no option that they would need a mapping for.
bool IsPlainLstm(const lockstep_op& op) {
  const auto is_plain = [](const lockstep_gate& gate) {
    return gate.w.constant && !IsDiagonal(gate) && !gate.peephole.present && !gate.norm.present;
  };
  const int cells = PartsOf(op).front().sequence.cells;
  return IsLstm(op.mode) && !OperatorOf(op.mode).single_step &&
         std::ranges::all_of(PartsOf(op), [&](const lockstep_op& part) {
           const lockstep_sequence& s = part.sequence;
           return part.activation == LOCKSTEP_TANH && (s.time_major || s.batch == 1) &&
                  s.cells == cells && s.y.shape[2] == cells && !part.lstm.projection.present &&
                  !part.direction.aux.present && std::ranges::all_of(part.lstm.gates, is_plain);
         });
}

// A layer of the same sizes as Keras writes it today, if XNNPACK would take one.
std::optional<Recipe> LoweredTwin(const lockstep_op& op) try {
  if (op.mode == LOCKSTEP_LSTM_16X8) return std::nullopt;
  const lockstep_sequence& s = op.sequence;
  return ParseRecipe(fmt::format("{} form=unrolled b={} t={} i={} c={}", ModeName(op.mode), s.batch,
                                 s.steps, s.inputs, s.cells));
} catch (const InputError&) {
  return std::nullopt;
}

std::vector<std::string> PeersOf(const lockstep_op& op) {
  std::vector<std::string> names = {kLiteRt};
  // XNNPACK takes neither the RNN nor the LSTM, nor 16x8.
  if (!IsRecurrent(op.mode) && op.mode != LOCKSTEP_FC_16X8) names.emplace_back(kXnnpack);
  if (!IsPlainLstm(op)) return names;
  const Mode mode = PartMode(op.mode);
  if (mode == LOCKSTEP_LSTM_FLOAT || mode == LOCKSTEP_LSTM_HYBRID_ASYM) names.emplace_back(kOnnx);
  if (mode == LOCKSTEP_LSTM_FLOAT || mode == LOCKSTEP_LSTM_INT8) names.emplace_back(kOneDnn);
  if (LoweredTwin(op)) names.emplace_back(kLowered);
  return names;
}

// LiteRT gets model.tflite, the indices of the fed tensors, and their values. The others get
// each operand by position, and the scales and zero points with that of the output last.
void WriteFiles(const std::string& folder, const Case& test) {
  std::filesystem::remove_all(folder);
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

  std::vector<int> operands = model.inputs;
  operands.push_back(model.outputs[0]);
  Array scales = Array::Zeros(LOCKSTEP_FLOAT32, {static_cast<int>(operands.size())});
  Array zero_points = scales;
  for (int position = 0; position < scales.size(); ++position) {
    const Tensor* const tensor = model.Find(operands[position]);
    if (!tensor) continue;
    scales.Set(position, tensor->scale());
    zero_points.Set(position, static_cast<double>(tensor->zero_point()));
    WriteNpy(fmt::format("{}/operand{}.npy", folder, position), instance.value(operands[position]));
  }
  WriteNpy(folder + "/scales.npy", scales);
  WriteNpy(folder + "/zero_points.npy", zero_points);
}

}  // namespace

Recipe TinyTwin(const Case& test) {
  Recipe tiny(*ModeOf(test.model));
  tiny.layer.time_major = test.model.options.time_major;
  // Whole vectors, since a tail would count as the call's and so flatter its kernel.
  if (IsElementwise(tiny.mode)) tiny.binary.a = {{64}};
  if (IsBinary(tiny.mode)) tiny.binary.b = {{64}};
  return tiny;
}

Peers::Peers(const std::string& share, bool avx2_only) {
  const std::string python = Installation::OfPython(share + "/adapters/peers.txt").Get();
  folder_ = std::filesystem::temp_directory_path() / "lockstep-bench-XXXXXX";
  if (!mkdtemp(folder_.data())) throw InputError("cannot create " + Printable(folder_));
  CommandLine command = {{python, "-I", "-B", share + "/adapters/peers.py", folder_},
                         {"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1"}};
  if (avx2_only) command.arguments.push_back(share + "/adapters/avx2_only.so");
  try {
    // It needs a newer libstdc++ than the system may have, and has one beside it.
    command.environment.push_back(
        "LD_LIBRARY_PATH=" +
        Installation::ByScript(share + "/adapters/install_onednn.sh", "lib").Get());
  } catch (const InputError& error) {
    Say(fmt::format("lockstep: going on without oneDNN: {}", error.what()));
  }
  process_ = std::make_unique<Process>(command);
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
  WriteFiles(folder_ + "/workload", test);
  WriteFiles(folder_ + "/tiny", RecipeCase(TinyTwin(test)));
  WriteNpy(folder_ + "/expected.npy", expected);
  std::vector<Peer> peers;
  for (const std::string& name : PeersOf(op)) {
    if (name == kLowered)
      WriteFile(folder_ + "/workload/lowered.tflite", GraphCaseOf(*LoweredTwin(op)).file->bytes());
    const std::string reply = Ask("load " + name);
    peers.push_back(
        {name, reply.substr(reply.find(' ') + 1),
         reply.starts_with("ready") ? std::make_unique<TimedPeer>(*this, name) : nullptr});
  }
  return peers;
}

}  // namespace lockstep::bench
