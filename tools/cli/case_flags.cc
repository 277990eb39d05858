#include "tools/cli/case_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/cases/model/model_cases.h"
#include "conformance/folder/case_folder.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

std::vector<CaseSource> PathCases(const std::string& path, const CaseFlags& flags,
                                  CaseTerms terms) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    if (flags.inputs.empty()) return FolderCases(path);
    throw InputError(path + ": --input is for a model, and a folder's cases have their own inputs");
  }
  if (!flags.inputs.empty()) return ModelCasesWithInputs(path, flags.inputs);
  std::vector<CaseSource> sources = ModelCases(path, flags.seed, terms.micro_lstm);
  if (!terms.some_take_graphs || sources.empty()) return sources;
  try {
    std::vector<std::string> notes;
    sources.push_back(GraphSource(WholeModel(path, flags.feed(), notes)));
  } catch (const InputError& error) {
    if (!flags.carries.empty()) throw;
    Say(fmt::format("lockstep: only its operators are checked: {}", error.what()));
  }
  return sources;
}

// If LiteRT cannot run the model, a target that loads models may yet, and is judged on its own
// values.
std::vector<CaseSource> CasesOnModelInput(const CaseFlags& flags, CaseTerms terms,
                                          Captures& captures) {
  const CapturedModel& captured = captures.Of(flags.paths[0], flags.feed());
  if (!captured.trouble.empty() && !terms.all_take_graphs) throw InputError(captured.trouble);
  std::vector<CaseSource> sources = captured.trouble.empty()
                                        ? captured.sources
                                        : ModelCases(flags.paths[0], flags.seed, terms.micro_lstm);
  if (terms.some_take_graphs && !sources.empty()) sources.push_back(captured.whole);
  return sources;
}

bool IsFile(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool IsMissing(const std::string& path) {
  std::error_code ignored;
  return !fs::exists(path, ignored);
}

// For a name that is no file's and no model's case.
Recipe RecipeNamed(const std::string& name) {
  if (!LooksLikeRecipe(name) && name.find('/') != name.npos) ModelCases(name, 0);  // throws
  return ParseRecipe(name);
}

std::vector<CaseSource> NamedCases(const std::string& name, const CaseFlags& flags, CaseTerms terms,
                                   Captures& captures) {
  if (!IsMissing(name)) return PathCases(name, flags, terms);
  if (IsGraphCaseName(name)) return {GraphCaseNamed(name)};
  if (Captures::IsCaseName(name)) return {captures.Named(name)};
  return {IsModelCaseName(name) ? ModelCaseNamed(name) : RecipeSource(RecipeNamed(name))};
}

}  // namespace

CaseTerms CaseTerms::For(std::span<const TargetRecord> targets, const Selection& filter) {
  const auto has_micro_lstm = [](const TargetRecord& target) {
    return target.profile.arithmetic.micro_lstm;
  };
  return {WantsFullWeightRange(targets, filter), std::ranges::any_of(targets, has_micro_lstm),
          std::ranges::any_of(targets, &TargetRecord::TakesGraphs),
          std::ranges::all_of(targets, &TargetRecord::TakesGraphs),
          !targets.empty() && std::ranges::all_of(targets, has_micro_lstm)};
}

std::vector<Flag> CaseFlags::With(const std::vector<Flag>& own) {
  std::vector<Flag> flags = {
      {"MODEL", &paths, "PATH",
       "A .tflite or .circle file, a C array of one, or a folder of findings"},
      {"--case", &cases, "CASE", "A recipe, a model's case or a finding's folder"},
      {"--input", &inputs, "FILE.npy|npz", "Your own inputs for the model's operators"},
      {"--model-input", &model_inputs, "FILE.npy|npz",
       "The whole model's inputs; one more axis in front is a stream of frames"},
      {"--carry", &carries, "OUTPUT=INPUT", "Feed an output of each frame back into the next"},
      {"--suite", &suite, "gate|full[@N]", "The suite (default: gate, if no case is given)"},
      {"--filter", &filter, "SELECTION", "Only these cases, such as 'lstm int8 !peephole c>16'"},
      {"--seed", &seed, "N", "Other values for a suite's or a model's cases (default: 0)"}};
  flags.insert(flags.end(), own.begin(), own.end());
  return flags;
}

std::string CaseFlags::SuiteName() const {
  if (!suite.empty()) return SuiteId::Parse(suite, suite_version).Text();
  return paths.empty() && cases.empty() ? SuiteId{.version = suite_version}.Text() : "";
}

std::vector<std::string> CaseFlags::WholePaths() const {
  std::vector<std::string> whole = paths;
  std::ranges::copy_if(cases, std::back_inserter(whole), IsFile);
  return whole;
}

bool CaseFlags::NamesAnExport() const {
  const auto is_export = [](const std::string& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored) && !FindExports(path).empty();
  };
  return std::ranges::any_of(paths, is_export) || std::ranges::any_of(cases, is_export);
}

std::vector<ModelCoverage> CaseFlags::Models(const std::vector<CaseSource>& sources,
                                             Captures& captures) const {
  if (!model_inputs.empty()) {
    const CapturedModel& captured = captures.Of(paths[0], feed());
    if (captured.trouble.empty()) return {captured.coverage};
    ModelCoverage model = CoverageOf(paths[0], sources);
    model.notes.insert(model.notes.end(), captured.coverage.notes.begin(),
                       captured.coverage.notes.end());
    model.notes.push_back(fmt::format("alone, the operators get generated inputs. {}",
                                      Split(captured.trouble, "\n")[0]));
    return {model};
  }
  std::vector<ModelCoverage> models;
  for (const std::string& path : WholePaths()) {
    if (IsFile(path) && std::ranges::count(models, path, &ModelCoverage::path) == 0)
      models.push_back(
          CoverageOf(path, sources, inputs.empty() ? "" : "that the inputs do not fit"));
  }
  return models;
}

void CaseFlags::RequireNamesExist() const {
  SuiteName();
  for (const std::string& path : paths) {
    if (IsMissing(path) && model_inputs.empty()) PathCases(path, *this, {});
  }
  for (const std::string& name : cases) {
    if (IsMissing(name) && !IsGraphCaseName(name) && !IsModelCaseName(name)) RecipeNamed(name);
  }
}

std::vector<CaseSource> CaseFlags::Sources(Captures& captures, CaseTerms terms) const {
  if (!inputs.empty() && paths.empty()) throw InputError("--input needs a model before it");
  if (!carries.empty() && (paths.size() != 1 || !IsFile(paths[0]) || !inputs.empty()))
    throw InputError("--carry needs one model before it, and does not go with --input");
  if (!carries.empty() && model_inputs.empty() && !terms.some_take_graphs)
    throw InputError("--carry needs --model-input, or a target that loads whole models");
  if (!model_inputs.empty()) {
    for (const std::string& name : paths.empty() ? cases : paths) {
      if (IsFile(name) || !IsModelCaseName(name) || Captures::IsCaseName(name)) continue;
      throw InputError("--model-input needs a whole model. For one operator, give --case " +
                       ShellQuote(name + ":model-input=" + model_inputs[0]));
    }
    if (paths.size() != 1 || !cases.empty() || !suite.empty() || !inputs.empty()) {
      throw InputError(
          "--model-input needs one model before it, and goes with none of --input, --case and "
          "--suite");
    }
  }
  std::vector<CaseSource> sources;
  std::unordered_set<std::string> names;
  const auto add = [&](std::vector<CaseSource> more) {
    for (CaseSource& source : more) {
      if (names.insert(source.name).second) sources.push_back(std::move(source));
    }
  };
  if (seed != 0 && SuiteName().empty() &&
      (!inputs.empty() || !model_inputs.empty() || std::ranges::none_of(WholePaths(), IsFile))) {
    Say("lockstep: --seed has no effect here, since these cases have their own values");
  }
  if (!model_inputs.empty()) return CasesOnModelInput(*this, terms, captures);
  for (const std::string& path : paths) add(PathCases(path, *this, terms));
  for (const std::string& name : cases) add(NamedCases(name, *this, terms, captures));
  if (const std::string name = SuiteName(); !name.empty()) {
    SuiteId id = SuiteId::Parse(name);
    id.full_weight_range = terms.full_weight_range;
    id.micro_lstm = terms.all_micro_lstm;
    id.with_graphs = terms.some_take_graphs;
    if (sources.empty()) return SuiteCases(id, seed);
    add(SuiteCases(id, seed));
  }
  return sources;
}

}  // namespace lockstep
