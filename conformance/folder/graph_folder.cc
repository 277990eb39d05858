#include "conformance/folder/graph_folder.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/json.h"
#include "base/staged_folder.h"
#include "base/text.h"
#include "conformance/cases/select/trigger.h"
#include "conformance/folder/device_outputs.h"
#include "conformance/folder/manifest.h"
#include "conformance/judge/evidence.h"
#include "models/formats/npy.h"
#include "models/formats/tflite_file.h"
#include "models/saved/given_stream.h"
#include "models/saved/saved_arrays.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMaxGraphJsonBytes = 1 << 26;

constexpr char kHowToRunGraph[] = R"(
graph.json lists the model's inputs and outputs by the indices of their tensors. Each array has
one more axis in front, for the frames. On one loaded model, for each of the "frames":
  1. Write every input. If its array has one frame, that serves for all. But after the first frame,
     an input with "carried_from" gets what that input or output had in the frame before.
  2. Invoke, and read each of the "outputs".
Before a frame that "resets" lists, reset the variables or load the model anew, and carry nothing.
For `--target files:`, save output K of all frames as outputK.npy, here and in each folder below.

With Lockstep: lockstep check THIS_FOLDER --target TARGET
)";

struct StoredGraph {
  std::string name, model_file;
  Stream stream;
  std::vector<int> outputs;
  Checksums files;
};

Feed ReadFeed(const fs::path& dir, const Json& json, int frames) {
  Feed feed = {Integer<int>(json, "tensor")};
  ReadInteger(json, "carried_from", feed.carried_from);
  const SavedArray saved = {dir / FileName(json.at("file"))};
  const Array stacked = saved.Read();
  const int count = stacked.shape.empty() ? 0 : stacked.shape[0];
  Require(count == 1 || (count == frames && feed.carried_from == kAbsent),
          saved.Label() + " has a wrong number of frames");
  feed.values = FramesOf(stacked);
  return feed;
}

StoredGraph ReadStored(const fs::path& dir, bool with_inputs = true) {
  return ReadJson(dir / kGraphFile, "description of a graph", kMaxGraphJsonBytes,
                  [&](const Json& json) {
                    RequireKnownFormat(json);
                    StoredGraph stored = {json.value("name", ""),
                                          FileName(json.at("model")),
                                          {Integer(json, "frames", 1, kMaxFrames)}};
                    json.at("outputs").get_to(stored.outputs);
                    stored.files = json.value("sha256", stored.files);
                    stored.stream.resets = json.value("resets", stored.stream.resets);
                    for (const Json& input : json.at("inputs").get_ref<JsonList>()) {
                      if (with_inputs)
                        stored.stream.feeds.push_back(ReadFeed(dir, input, stored.stream.frames));
                    }
                    return stored;
                  });
}

void Fill(StagedFolder& folder, const GraphJob& job, const std::string& explanation) {
  const std::string model = TfliteFile(job.file).is_circle() ? "model.circle" : "model.tflite";
  Json json = {{"format", 1},
               {"name", job.case_name},
               {"model", model},
               {"frames", job.stream.frames},
               {"inputs", Json::array()},
               {"outputs", job.outputs}};
  if (!job.stream.resets.empty()) json["resets"] = job.stream.resets;
  for (const Feed& feed : job.stream.feeds) {
    const std::string file = fmt::format("input{}.npy", json["inputs"].size());
    WriteNpy(folder.PathOf(file), Stacked(feed.values));
    Json& input = json["inputs"].emplace_back(Json{{"tensor", feed.tensor}, {"file", file}});
    if (feed.carried_from != kAbsent) input["carried_from"] = feed.carried_from;
  }
  WriteFile(folder.PathOf(model), job.file);
  WriteFile(folder.PathOf("README.txt"),
            Printable(fmt::format("A run of a whole model, written by Lockstep.\n\n{}\n{}",
                                  explanation, kHowToRunGraph),
                      /*keep_newlines=*/true));
  json["sha256"] = ChecksumsOf(folder.PathOf(""));
  WriteFile(folder.PathOf(kGraphFile), Dump(json, 1));
  folder.Commit();
}

bool IsSameJob(const fs::path& dir, const GraphJob& job) {
  const StoredGraph stored = ReadStored(dir);
  const auto is_same_feed = [](const Feed& a, const Feed& b) {
    return a.tensor == b.tensor && a.carried_from == b.carried_from &&
           Stacked(a.values) == Stacked(b.values);
  };
  return stored.outputs == job.outputs && stored.stream.frames == job.stream.frames &&
         stored.stream.resets == job.stream.resets &&
         std::ranges::equal(stored.stream.feeds, job.stream.feeds, is_same_feed) &&
         (job.run != kUntouched ||
          std::ranges::equal(ReadFile(dir / stored.model_file, kMaxFileBytes), job.file));
}

}  // namespace

bool IsGraphFolder(const std::string& dir) {
  std::error_code ignored;
  return fs::exists(fs::path(dir) / kGraphFile, ignored) &&
         fs::exists(fs::path(dir) / "README.txt", ignored);
}

std::string ForeignFileInGraphFolder(const std::string& dir) try {
  return FindForeignFile(dir, ReadStored(dir, /*with_inputs=*/false).files, kGraphFile);
} catch (const InputError&) {
  return FindForeignFile(dir, {});
}

void WriteGraphFolder(const std::string& dir, const GraphJob& job, const std::string& explanation) {
  StagedFolder folder(dir, ForeignFileInGraphFolder);
  Fill(folder, job, explanation);
}

void ExportGraph(const std::string& dir, const GraphCase& test, const GraphRunner& oracle) {
  StagedFolder folder(dir, ForeignFileInGraphFolder);
  try {
    const Unfolded model(test, oracle);
    for (const Taps taps : {Taps::kAll, Taps::kJoints}) {
      model.RunTapped(taps, [&](const GraphJob& job) {
        WriteGraphFolder(folder.PathOf(job.run), job,
                         "The model above, with inner results as outputs.");
        return GraphOutcome();
      });
    }
  } catch (const CannotUnfold& error) {
    Say(fmt::format("lockstep: {} cannot be tapped: {}", test.name, error.what()));
  }
  Fill(folder, UntouchedJob(test), "Case: " + test.name);
}

GraphCase ReadGraphFolder(const std::string& dir) {
  StoredGraph stored = ReadStored(dir);
  GraphCase test = {dir, std::make_shared<const ModelFile>(fs::path(dir) / stored.model_file),
                    std::move(stored.stream)};
  if (const auto recipe = CanonicalRecipe(stored.name); recipe && IsGraph(*recipe))
    test.recipe = stored.name;
  const std::vector<GraphSlot> inputs = InputsOfGraph(test.file->bytes()),
                               outputs = OutputsOfGraph(test.file->bytes());
  const auto fits = [&](const Feed& feed, const GraphSlot& input) {
    const auto is_source = [&](const GraphSlot& slot) {
      return slot.tensor == feed.carried_from && slot.type == input.type;
    };
    return feed.tensor == input.tensor && feed.values[0]->type == input.type &&
           (feed.carried_from == kAbsent || std::ranges::any_of(outputs, is_source) ||
            std::ranges::any_of(inputs, is_source));
  };
  if (!std::ranges::equal(test.stream.feeds, inputs, fits))
    throw InputError(
        fmt::format("{}: the inputs in {} are not those of its model", dir, kGraphFile));
  return test;
}

std::string OriginOfGraph(const std::string& dir) {
  return ReadStored(dir, /*with_inputs=*/false).name;
}

GraphOutcome ReadGraphOutputs(const std::string& dir, const GraphJob& job) try {
  const fs::path folder = job.run == kUntouched ? fs::path(dir) : fs::path(dir) / job.run;
  if (!IsSameJob(folder, job))
    throw InputError(folder.string() + " holds another model or other inputs than this case");
  if (const std::optional<Outcome> ending = ReadDeviceEnding(folder))
    return {ending->ending, ending->message};
  const TfliteFile file(job.file);
  GraphOutcome outcome = {.frames = StreamValues(job.stream.frames)};
  for (size_t position = 0; position < job.outputs.size(); ++position) {
    const SavedArray saved = {folder / fmt::format("output{}.npy", position)};
    const Type type{TensorAt(*file.root().subgraphs()->Get(0), job.outputs[position]).type()};
    const Array stacked =
        AsOutput(saved.Read(), saved.Label(), {{"the output"}, type, {}, std::nullopt});
    if (stacked.shape.empty() || stacked.shape[0] != job.stream.frames)
      throw InputError(
          fmt::format("{} needs a first axis of {} frames", saved.Label(), job.stream.frames));
    for (size_t frame = 0; const SharedArray& value : FramesOf(stacked))
      outcome.frames[frame++].push_back(value);
  }
  return outcome;
} catch (const InputError& error) {
  return {Ending::kDeclined, std::string(kNoOutputs) + error.what()};
}

}  // namespace lockstep
