// `export`: cases as folders that need no Lockstep.
#include <fmt/core.h>

#include <filesystem>

#include "conformance/folder/export.h"
#include "conformance/suites/model_cases.h"
#include "conformance/suites/selection.h"
#include "models/error.h"
#include "models/recipe/recipe.h"
#include "models/text.h"
#include "models/words.h"
#include "tools/cli/command.h"

namespace lockstep {
namespace {

bool IsPath(const std::string& text) {
  std::error_code ignored;
  return std::filesystem::exists(text, ignored);
}

bool NamesOneCase(const std::string& text) {
  return IsPath(text) ? IsCaseFolder(text) : IsModelCaseName(text) || LooksLikeRecipe(text);
}

std::vector<CaseSource> CasesNamed(const std::string& text, uint64_t seed) {
  if (IsPath(text) || !NamesOneCase(text)) {
    std::error_code ignored;
    return std::filesystem::is_directory(text, ignored) ? FolderCases(text)
                                                        : ModelCases(text, seed);
  }
  if (IsModelCaseName(text)) return {ModelCaseNamed(text)};
  const Recipe recipe = ParseRecipe(text);
  return {{RecipeText(recipe), [recipe] { return RecipeCase(recipe); }}};
}

FileFormat FormatNamed(const std::string& name) {
  if (Folded(name) == "tflite") return FileFormat::kTflite;
  if (Folded(name) == "circle") return FileFormat::kCircle;
  throw InputError(fmt::format("--format must be tflite or circle, not {}", name));
}

class ExportCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    return {{"CASE", &arguments_, "CASE", "Recipes, case names, model files or case folders"},
            {"--case", &cases_, "CASE", "As CASE"},
            {"--filter", &filter_, "SELECTION", "Only these cases, such as 'lstm int8 !unusual'"},
            {"--seed", &seed_, "N", "For generated values"},
            {"--profile", &profile_, "PROFILE", "The arithmetic of the expected outputs"},
            {"--format", &format_, "FORMAT", "tflite (the default) or circle"},
            {"--out", &out_, "DIR", "The folder to create", /*required=*/true}};
  }

  int Run(const Environment& environment) override {
    const FileFormat format = FormatNamed(format_);
    const Profile profile = LoadProfile(profile_, environment.share);
    const Selection selection(filter_);
    const std::vector<CaseSource> sources = Sources();
    std::optional<Export> many;
    if (arguments_.size() != 1 || !NamesOneCase(arguments_[0])) many.emplace(out_);

    int written = 0, left_out = 0;
    for (const CaseSource& source : sources) {
      if (!source.problem.empty()) {
        fmt::print(stderr, "lockstep: {}\n", Printable(source.name + ": " + source.problem));
        ++left_out;
        continue;
      }
      const Case test = source.make();
      Traits traits = TraitsOf(test);
      if (!selection.names_situations() && !selection.Matches(traits)) continue;
      const Expectation expected = Expect(test, profile.arithmetic);
      for (const std::string& situation : expected.situations.Names()) traits.Add(situation);
      if (!selection.Matches(traits)) continue;
      FolderExtras extras = RightAnswers(test, expected, profile);
      extras.format = format;
      many ? many->Add(test, extras) : WriteCaseFolder(out_, test, extras);
      ++written;
    }
    if (written == 0) throw InputError("there is no case to export");
    if (many) many->Finish();
    fmt::print("Wrote {} case{} to {}\n", written, written == 1 ? "" : "s", Printable(out_));
    return left_out > 0 ? kExitBadInput : kExitOk;
  }

 private:
  std::vector<CaseSource> Sources() {
    arguments_.insert(arguments_.end(), cases_.begin(), cases_.end());
    if (arguments_.empty()) throw InputError("name a recipe, a model or a --suite to export");
    std::vector<CaseSource> sources;
    for (const std::string& argument : arguments_) {
      for (CaseSource& source : CasesNamed(argument, seed_)) sources.push_back(std::move(source));
    }
    return sources;
  }

  std::vector<std::string> arguments_, cases_;
  std::string filter_, out_, profile_ = "litert", format_ = "tflite";
  uint64_t seed_ = 0;
};

}  // namespace

std::unique_ptr<Command> MakeExportCommand() { return std::make_unique<ExportCommand>(); }

}  // namespace lockstep
