#include "conformance/targets/vector_lengths.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "base/words.h"
#include "conformance/targets/process.h"

namespace lockstep {
namespace {

constexpr int kLongestSve = 2048, kLongestOfRiscV = 1024;  // the second is qemu's limit

// Or 0, for a target without code for them.
int LongestVector(const TargetInfo& info) {
  const auto kind = info.identity.find(kScalableKey);
  if (kind == info.identity.end()) return 0;
  return kind->second == "SVE" ? kLongestSve : kLongestOfRiscV;
}

class AtLengths : public Target {
 public:
  AtLengths(std::vector<int> lengths, OpenAtLength open)
      : lengths_(std::move(lengths)), open_(std::move(open)) {
    for (const int bits : lengths_) At(bits);
    info_ = At(lengths_[0]).info();
    info_.identity[kVectorBitsKey] = fmt::to_string(fmt::join(lengths_, " "));
  }

  const TargetInfo& info() const override { return info_; }

  Outcome Run(const Case& test) override {
    std::vector<int> others(lengths_.begin() + 1, lengths_.end());
    // A saved failure would pass without the length at which it was found.
    if (test.vector_bits > 0 && test.vector_bits <= LongestVector(info_) &&
        std::ranges::count(lengths_, test.vector_bits) == 0)
      others.push_back(test.vector_bits);
    Outcome first = RunAt(lengths_[0], test);
    for (const int bits : others) {
      Outcome other = RunAt(bits, test);
      AddPaths(other, first);
      if (std::tie(other.ending, other.calls, other.second_calls) !=
          std::tie(first.ending, first.calls, first.second_calls))
        first.at_other_lengths.push_back(std::move(other));
    }
    return first;
  }

  std::vector<Function> Functions(const std::vector<CodePlace>& blocks) override {
    return At(lengths_[0]).Functions(blocks);
  }

  void Restart() override {
    for (const auto& [bits, target] : targets_) target->Restart();
  }

 private:
  Target& At(int bits) try {
    if (!targets_.contains(bits)) targets_.emplace(bits, open_(bits));
    return *targets_.at(bits);
  } catch (const InputError& error) {
    throw InputError(fmt::format("with vectors of {} bits, {}", bits, error.what()));
  }

  Outcome RunAt(int bits, const Case& test) {
    Target& target = At(bits);
    target.settings = settings;
    Outcome outcome = target.Run(test);
    outcome.vector_bits = bits;
    return outcome;
  }

  static void AddPaths(const Outcome& from, Outcome& to) {
    for (const std::string& label : from.paths) {
      if (std::ranges::count(to.paths, label) == 0) to.paths.push_back(label);
    }
    if (!from.trace || !to.trace) return;
    CodeTrace trace = *to.trace;
    const std::set<CodePlace> known(trace.blocks.begin(), trace.blocks.end());
    std::ranges::copy_if(from.trace->blocks, std::back_inserter(trace.blocks),
                         [&](CodePlace block) { return !known.contains(block); });
    to.trace = std::make_shared<CodeTrace>(std::move(trace));
  }

  const std::vector<int> lengths_;
  const OpenAtLength open_;
  std::map<int, std::unique_ptr<Target>> targets_;
  TargetInfo info_;
};

}  // namespace

std::vector<int> ParseVectorLengths(const std::vector<std::string>& texts) try {
  constexpr std::string_view kLengths[] = {"128", "256", "512", "1024", "2048"};
  std::set<int> lengths;
  for (const std::string& text : texts) {
    for (const std::string_view word : Split(text, ",", /*keep_empty=*/true))
      lengths.insert(kShortestVector << Choose(word, kLengths));
  }
  return {lengths.begin(), lengths.end()};
} catch (const InputError& error) {
  throw InputError(fmt::format("--vector-bits: {}", Printable(error.what())));
}

InputError TakesNoVectorBits(const std::string& name) {
  return InputError(fmt::format(
      "--vector-bits is for a port: of AArch64 or RISC-V, and for RISC-V firmware:, not for {}",
      ShellQuote(name)));
}

std::unique_ptr<Target> OpenAtVectorLengths(std::vector<int> lengths, const OpenAtLength& open) {
  if (lengths.empty()) {
    std::unique_ptr<Target> target = open(0);
    const TargetInfo& info = target->info();
    const int longest = LongestVector(info);
    // Natively and without qemu, it has the one length that its identity names.
    if (longest == 0 || (!info.emulated && !IsOnPath("qemu-aarch64"))) return target;
    lengths = {kShortestVector, longest};
  }
  return std::make_unique<AtLengths>(std::move(lengths), open);
}

}  // namespace lockstep
