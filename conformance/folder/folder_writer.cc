#include <fmt/core.h>
#include <fnmatch.h>

#include <filesystem>

#include "base/files.h"
#include "base/json.h"
#include "base/staged_folder.h"
#include "base/text.h"
#include "conformance/folder/case_folder.h"
#include "conformance/folder/manifest.h"
#include "conformance/judge/judge.h"
#include "models/formats/npy.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

constexpr char kReadmeFile[] = "README.txt", kParametersFile[] = "parameters.json";

constexpr char kHowToRun[] = R"(
manifest.json lists the calls. For each one, in order and on one loaded model:
  1. If "reset" is true, reset the variable tensors.
  2. Write each file in "writes" to its tensor. Another shape resizes an input, and keeps the state.
  3. Invoke, and read the tensor whose index is "output".
)";

// A manifest of an earlier release has no checksums. It names all but the README and the traces.
Checksums NamedFiles(const Manifest& manifest, const std::string& dir) {
  std::vector<std::string> names = {manifest.model_file, kReadmeFile};
  for (const auto& [reset, writes, expected, actual, lower, upper] : manifest.calls) {
    for (const WriteEntry& write : writes) names.push_back(write.file);
    for (const auto& list :
         {expected.outputs, expected.states, actual.outputs, actual.states, lower, upper})
      names.insert(names.end(), list.begin(), list.end());
  }
  for (const auto& entry : std::filesystem::directory_iterator(dir)) {
    const std::string name = entry.path().filename();
    if (fnmatch("call[0-9]*_trace_*.npy", name.c_str(), 0) == 0)
      names.insert(names.end(), {name, kParametersFile});
  }
  Checksums files;
  for (const std::string& name : names) files.emplace(name, "");
  return files;
}

std::string HowToCompare(const Case& test, const FolderExtras& extras) {
  if (const std::vector<std::string> problems = ProblemsOf(test); !problems.empty()) {
    return fmt::format("The model is invalid: {}.\nA runtime should refuse it, and must not crash.",
                       problems[0]);
  }
  if (!extras.bounds.empty()) {
    return "Every element must lie between those in \"lower\" and \"upper\", both included.";
  }
  if (!HasBounds(*ModeOf(test.model))) {
    return "It should equal \"expected\", but for a NaN's payload and the sign of a zero.";
  }
  return "\"expected\" is one right answer. Others differ from it by rounding.";
}

std::string Readme(const Case& test, const Manifest& manifest, const FolderExtras& extras) {
  std::string text = fmt::format("A test of {} under the profile {}, written by Lockstep.\n\n",
                                 Info(test.model.op).schema_name, extras.profile);
  if (!test.name.empty()) text += fmt::format("Case: {}\n", test.name);
  text += fmt::format("Model: {}\n", manifest.model_file);
  for (const auto& [key, value] : extras.details) text += fmt::format("{}: {}\n", key, value);
  if (!extras.explanation.empty()) text += fmt::format("\n{}\n", extras.explanation);
  text += kHowToRun;
  if (test.model.outputs.size() > 1)
    text +=
        "     Also read \"more_outputs\", the backward direction's, whose files end in _y_bw.\n";
  text += HowToCompare(test, extras) + "\n";
  if (!extras.actual.empty()) text += "\"actual\" is what the target gave.\n";
  if (!extras.trace.calls.empty()) {
    text += fmt::format(
        "\ncallN_trace_NAME.npy has the reference's inner values at every step, and {} what it\n"
        "derives from the scales. Lockstep's docs/failures.md defines the names.\n",
        kParametersFile);
  }
  return Printable(text + "\nWith Lockstep: lockstep check THIS_FOLDER --target TARGET\n",
                   /*keep_newlines=*/true);
}

class CallWriter {
 public:
  CallWriter(const StagedFolder& folder, const Model& model, size_t call)
      : folder_(folder), suffixes_(ResultSuffixes(model)), call_(call) {}

  // Returns the file's name.
  std::string Save(const std::string& role, const Array& array) const {
    const std::string name = fmt::format("call{}_{}.npy", call_, role);
    WriteNpy(folder_.PathOf(name), array);
    return name;
  }

  ResultFiles Save(const std::string& role, const CallResult& result) const {
    ResultFiles files;
    for (const Array& output : result.outputs) {
      files.outputs.push_back(Save(role + suffixes_.outputs.at(files.outputs.size()), output));
    }
    for (const std::optional<Array>& state : result.states) {
      files.states.push_back(state ? Save(role + suffixes_.states.at(files.states.size()), *state)
                                   : "");
    }
    return files;
  }

 private:
  const StagedFolder& folder_;
  ResultFiles suffixes_;
  size_t call_;
};

}  // namespace

std::string ForeignFileInCaseFolder(const std::string& dir) {
  Manifest manifest;
  try {
    manifest = ReadManifest(dir + '/' + kManifestFile);
  } catch (const InputError&) {
    return FindForeignFile(dir, {});
  }
  return FindForeignFile(dir, manifest.files.empty() ? NamedFiles(manifest, dir) : manifest.files,
                         kManifestFile);
}

void WriteCaseFolder(const std::string& dir, const Case& test, const FolderExtras& extras) {
  StagedFolder folder(dir, ForeignFileInCaseFolder);
  Manifest manifest = {
      .test = test,
      .model_file = extras.format == FileFormat::kCircle ? "model.circle" : "model.tflite",
      .profile = extras.profile,
      .explanation = extras.explanation,
      .details = extras.details};
  for (size_t call = 0; call < test.calls.size(); ++call) {
    const CallWriter writer(folder, test.model, call);
    CallEntry& entry = manifest.calls.emplace_back();
    entry.reset = test.calls[call].reset;
    for (const auto& [tensor, value] : test.calls[call].writes) {
      entry.writes.push_back({tensor, writer.Save(fmt::format("tensor{}", tensor), value)});
    }
    if (call < extras.expected.size())
      entry.expected = writer.Save("expected", extras.expected[call]);
    if (call < extras.actual.size()) entry.actual = writer.Save("actual", extras.actual[call]);
    if (call < extras.bounds.size()) {
      entry.lower = writer.Save("lower", CallResult{extras.bounds[call].lower}).outputs;
      entry.upper = writer.Save("upper", CallResult{extras.bounds[call].upper}).outputs;
    }
    if (call >= extras.trace.calls.size()) continue;
    for (const auto& [name, backward, values] : extras.trace.calls[call])
      writer.Save(fmt::format("trace_{}{}", name, backward ? "_bw" : ""), values);
  }
  if (!extras.trace.calls.empty()) {
    const std::map parameters(extras.trace.parameters.begin(), extras.trace.parameters.end());
    WriteFile(folder.PathOf(kParametersFile), Dump(Json(parameters), 1));
  }
  WriteFile(folder.PathOf(manifest.model_file),
            WriteModel(test.model, extras.format, EmptyTables::kAsExported));
  WriteFile(folder.PathOf(kReadmeFile), Readme(test, manifest, extras));
  manifest.files = ChecksumsOf(folder.PathOf(""));
  WriteFile(folder.PathOf(kManifestFile), ManifestText(manifest, test.model));
  folder.Commit();
}

}  // namespace lockstep
