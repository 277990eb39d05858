#include "conformance/folder/device_outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/error.h"
#include "base/files.h"
#include "base/words.h"
#include "conformance/folder/manifest.h"
#include "models/ops/size_limits.h"
#include "models/ops/validate.h"
#include "models/saved/fit.h"
#include "models/saved/saved_arrays.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr char kWholeCase[] = "outputs";

// STEM.npy and STEM.npz, as far as they are there.
std::vector<std::string> FilesOf(const fs::path& folder, const std::string& stem) {
  std::vector<std::string> files;
  for (const char* extension : {".npy", ".npz"}) {
    if (std::error_code ignored; fs::exists(folder / (stem + extension), ignored))
      files.push_back(folder / (stem + extension));
  }
  return files;
}

// One of the arrays that each call gives.
struct Result {
  std::string Stem(size_t call) const { return fmt::format("output{}{}", call, suffix); }

  std::string suffix;
  std::optional<Slot> slot;  // none in an invalid model, whose outputs are not judged
  bool is_state = false;
};

std::vector<Result> ResultsOf(const Case& test) {
  const Model& model = test.model;
  const ResultFiles suffixes = ResultSuffixes(model);
  std::vector<Result> results;
  for (const std::string& suffix : suffixes.outputs) results.push_back({suffix});
  if (!IsValid(test)) return results;
  const std::vector<Inferred> outputs = InferStatic(model);
  for (size_t i = 0; i < results.size(); ++i) {
    const auto& [type, shape] = outputs[i];
    Slot& slot = results[i].slot.emplace(
        Slot{{OutputName(model.op, i)}, type, shape, BatchAxis(model, shape)});
    // Where ADD broadcasts a rank, losing the first axis is a bug that runtimes have had.
    if (Info(model.op).kind == OperatorKind::kBinary &&
        model.Input(0)->shape.size() != model.Input(1)->shape.size())
      slot.batch_axis.reset();
  }
  const std::vector<int> states = model.StateTensors();
  for (size_t i = 0; i < states.size(); ++i) {
    const Tensor& state = model.tensors[states[i]];
    results.push_back(
        {suffixes.states[i], Slot{{StateNames(model.op)[i]}, state.type, state.shape}, true});
  }
  return results;
}

// The arrays in a folder, by the stem that each would have as a .npy file.
class Inventory {
 public:
  Inventory(const fs::path& folder, const std::vector<Result>& results, size_t calls) {
    for (const std::string& file : FilesOf(folder, kWholeCase)) {
      for (const SavedArray& array : SavedArrays(file)) Add(array.name, array);
    }
    for (size_t call = 0; call < calls; ++call) {
      for (const Result& result : results) {
        for (const std::string& file : FilesOf(folder, result.Stem(call))) {
          const std::vector<SavedArray> arrays = SavedArrays(file);
          for (const SavedArray& array : arrays)
            Add((arrays.size() == 1 ? result : Named(array, results)).Stem(call), array);
        }
      }
    }
  }

  std::optional<SavedArray> Take(const std::string& stem) {
    auto entry = arrays_.extract(stem);
    return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
  }

  // A state under another name would go unjudged.
  void RequireAllTaken() const {
    if (arrays_.empty()) return;
    throw InputError(arrays_.begin()->second.Label() +
                     " is none of this case's outputs and states");
  }

 private:
  static const Result& Named(const SavedArray& array, const std::vector<Result>& results) {
    std::vector<std::string> names;
    for (const Result& result : results) {
      names.push_back(result.suffix.empty() ? "y" : result.suffix.substr(1));
      if (array.name == names.back() || array.name == PositionalName(names.size() - 1))
        return result;
    }
    throw InputError(fmt::format("{} is none of {}, by name or in that order", array.Label(),
                                 Join(names, ", ")));
  }

  void Add(const std::string& stem, const SavedArray& array) {
    if (const auto [other, is_new] = arrays_.try_emplace(stem, array); !is_new) {
      throw InputError(fmt::format("both {} and {} hold {}; remove the stale one",
                                   other->second.Label(), array.Label(), stem));
    }
  }

  std::map<std::string, SavedArray> arrays_;
};

}  // namespace

std::optional<Outcome> ReadDeviceEnding(const fs::path& folder) {
  constexpr int kMaxMessageBytes = 1 << 16;
  constexpr std::pair<const char*, Ending> kEndingFiles[] = {
      {"crash.txt", Ending::kCrashed},
      {"error.txt", Ending::kError},
      {"unsupported.txt", Ending::kDeclined}};
  for (const auto& [file, ending] : kEndingFiles) {
    if (std::error_code ignored; !fs::exists(folder / file, ignored)) continue;
    if (ending == Ending::kDeclined &&
        !(FilesOf(folder, "output0").empty() && FilesOf(folder, kWholeCase).empty())) {
      throw InputError(
          fmt::format("{} holds both {} and outputs; remove the stale one", folder.string(), file));
    }
    std::string message = ReadTextFile(folder / file, kMaxMessageBytes);
    message.erase(message.find_last_not_of(" \r\n") + 1);
    return Outcome{ending, message};
  }
  return std::nullopt;
}

Outcome ReadDeviceOutputs(const fs::path& folder, const Case& test) {
  const std::vector<Result> results = ResultsOf(test);
  Inventory inventory(folder, results, test.calls.size());
  Outcome outcome = {.skipped = {"repeat the calls", "read the inputs back"}};
  int64_t elements = 0;
  for (size_t call = 0; call < test.calls.size(); ++call) {
    CallResult& given = outcome.calls.emplace_back();
    for (const Result& result : results) {
      const std::optional<SavedArray> saved = inventory.Take(result.Stem(call));
      if (!saved && result.is_state) {
        given.states.emplace_back();
        if (call == 0) outcome.skipped.push_back("read " + result.suffix.substr(1));
        continue;
      }
      if (!saved)
        throw InputError((folder / result.Stem(call)).string() + ".npy: No such file or directory");
      Array array = saved->Read();
      // Small archives can unpack to much.
      if ((elements += array.size()) > kMaxCaseElements) {
        throw InputError(fmt::format("{}: its outputs are past the limit of {} elements",
                                     folder.string(), kMaxCaseElements));
      }
      if (result.slot) array = AsOutput(array, saved->Label(), *result.slot);
      if (result.is_state) {
        given.states.emplace_back(std::move(array));
      } else {
        given.outputs.push_back(std::move(array));
      }
    }
  }
  inventory.RequireAllTaken();
  return outcome;
}

}  // namespace lockstep
