// `bench`: how fast the kernels are that pass the judge.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/words.h"
#include "models/formats/model_file.h"
#include "tools/bench/table.h"
#include "tools/bench/timed_port.h"
#include "tools/cli/command.h"
#include "tools/cli/delivery.h"

namespace lockstep {
namespace {

constexpr double kMaxBenchSeconds = 60;

class BenchCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    return {
        {"MODEL", &models_, "FILE", "Time these files' operators instead of the standard shapes"},
        {"--target", &options_.targets, "T",
         fmt::format("{} by default, or port:LIBRARY. Ratios are about the last one.",
                     fmt::join(bench::NativeTargets(), ", "))},
        {"--peers", &options_.peers, "", "Also time LiteRT, ONNX Runtime and oneDNN"},
        {"--avx2-peers", &options_.avx2_peers, "", "The same, but hide AVX-512 and VNNI from them"},
        {"--variants", &variants_, "", "Time LSTM options and larger sizes beside a plain case"},
        {"--filter", &filter_, "TEXT", "Only names with all of these words, such as lstm/float"},
        {"--seconds", &options_.seconds, "S", "Time spent on each name and target (default 0.2)"},
        {"--baseline", &baseline_, "FILE", "Compare with an earlier --json, as ratios to one peer"},
        OutputFlag("--json", &json_, "Also write the results as JSON")};
  }

  int Run(const Environment& environment) override {
    CheckFlags();
    options_.peers |= options_.avx2_peers;
    options_.share = environment.share;
    if (options_.targets.empty()) options_.targets = bench::NativeTargets();
    bool any_invalid = false;
    const std::vector<bench::Workload> workloads = Select(any_invalid);
    std::optional<bench::StoredRun> stored;
    if (!baseline_.empty()) stored.emplace(baseline_, options_.targets.back());

    bench::Bench bench(options_);
    const bench::Table table(options_, workloads);
    std::vector<bench::Measurement> measurements;
    bool any_wrong = false, any_timed = false;
    std::fputs(table.Header().c_str(), stdout);
    for (const bench::Workload& workload : workloads) {
      std::fputs(table.Row(measurements.emplace_back(bench.Measure(workload))).c_str(), stdout);
      std::fflush(stdout);
      for (const bench::Timing& timing : measurements.back().timings) {
        any_wrong |= timing.wrong;
        any_timed |= timing.nanoseconds && !timing.is_peer;
      }
    }
    const int code = any_wrong ? kExitFailure : any_invalid ? kExitBadInput : kExitOk;
    const auto changes = stored ? stored->Compare(measurements) : std::vector<bench::Change>();
    const int delivered = Deliver(
        code, {{json_, [&] { return bench::JsonText(measurements, changes); }}},
        bench::Summary(measurements) + (stored ? ChangeLines(changes, measurements.size()) : ""));
    if (!any_timed && !any_wrong)
      throw InputError("nothing was timed: no target supports these operators");
    if (stored && changes.empty() && !any_wrong)
      throw InputError(baseline_ + ": it shares no row and rival with this run");
    return delivered;
  }

 private:
  void CheckFlags() const {
    if (!(options_.seconds > 0 && options_.seconds <= kMaxBenchSeconds)) {
      throw InputError(fmt::format("--seconds must be above 0 and at most {}", kMaxBenchSeconds));
    }
    if (variants_ && !models_.empty()) throw InputError("--variants does not go with a model");
  }

  std::vector<bench::Workload> Select(bool& any_invalid) const {
    std::vector<bench::Workload> all;
    if (models_.empty()) all = variants_ ? bench::VariantWorkloads() : bench::StandardWorkloads();
    for (const std::string& model : models_) {
      std::ranges::move(bench::ModelWorkloads(model), std::back_inserter(all));
      for (const std::string& line : CoverageLines(ModelFile(model).coverage())) Say(line);
    }
    const std::string filter = Folded(filter_);
    std::vector<bench::Workload> chosen;
    for (bench::Workload& workload : all) {
      const std::string name = Folded(workload.name);
      const auto in_name = [&](std::string_view word) { return name.find(word) != name.npos; };
      if (!std::ranges::all_of(Split(filter, kWhitespace), in_name)) continue;
      if (workload.source.problem.empty()) {
        chosen.push_back(std::move(workload));
        continue;
      }
      any_invalid = true;
      Say(fmt::format("lockstep: {} is invalid: {}", workload.name, workload.source.problem));
    }
    if (!chosen.empty()) return chosen;
    throw InputError(filter.empty() ? "there is no valid operator to time"
                                    : fmt::format("no name matches '{}'", filter_));
  }

  bench::BenchOptions options_;
  std::vector<std::string> models_;
  std::string filter_, json_, baseline_;
  bool variants_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeBenchCommand() { return std::make_unique<BenchCommand>(); }

}  // namespace lockstep
