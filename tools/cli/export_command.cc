// `export`: cases as folders that need no Lockstep.
#include <fmt/core.h>

#include <filesystem>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/cases/model/model_cases.h"
#include "conformance/firmware/c_suite.h"
#include "conformance/folder/export.h"
#include "conformance/graph/judge_graph.h"
#include "conformance/judge/profile_file.h"
#include "conformance/judge/solved_case.h"
#include "models/recipe/recipe.h"
#include "tools/cli/case_flags.h"
#include "tools/cli/delivery.h"
#include "tools/cli/interruption.h"
#include "tools/cli/progress.h"

namespace lockstep {
namespace {

bool NamesOneCase(const std::string& text) {
  std::error_code ignored;
  if (std::filesystem::exists(text, ignored)) return IsCaseFolder(text);
  return IsGraphCaseName(text) || IsModelCaseName(text) || LooksLikeRecipe(text);
}

FileFormat FormatNamed(const std::string& name) {
  if (Folded(name) == "tflite") return FileFormat::kTflite;
  if (Folded(name) == "circle") return FileFormat::kCircle;
  throw InputError(fmt::format("--format must be tflite, circle or c, not {}", name));
}

class ExportCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    return cases_.With(
        {{"--profile", &profile_, "PROFILE", "The arithmetic of the expected outputs"},
         {"--format", &format_, "FORMAT", "tflite (the default), circle, or c for a device"},
         {"--flash", &flash_kib_, "KIB",
          "With --format c: what the firmware may take (default: 256)"},
         {"--arena", &arena_kib_, "KIB", "With --format c: the memory for a case (default: 16)"},
         {"--trace", &trace_, "",
          "Also write the derived parameters, and each step's inner values"},
         OutFolderFlag(&out_, "The folder to create", /*required=*/true)});
  }

  int Run(const Environment& environment) override {
    const bool as_c = Folded(format_) == "c";
    const FileFormat format = as_c ? FileFormat::kTflite : FormatNamed(format_);
    if (as_c ? trace_ : flash_kib_ >= 0 || arena_kib_ >= 0)
      throw InputError("--flash and --arena go with --format c, and --trace does not");
    const Profile profile = LoadProfile(profile_.empty() ? "litert" : profile_, environment.share);
    const Selection filter(cases_.filter);
    const bool alone = SortArguments();
    Captures captures(environment.share);
    CaseTerms terms = CaseTerms::For({{TargetRecord({}, profile)}}, filter);
    terms.some_take_graphs = !as_c && format == FileFormat::kTflite;
    const std::vector<CaseSource> sources = cases_.Sources(captures, terms);
    for (const ModelCoverage& model : cases_.Models(sources, captures)) {
      for (const std::string& line : CoverageLines(model)) Say(line);
    }
    CatchSignals();
    std::optional<Export> many;
    std::optional<CSuite> c_suite;
    if (as_c) {
      c_suite.emplace(
          out_, profile,
          profile_.empty() ? BuiltInProfiles(environment.share) : std::vector<Profile>(),
          flash_kib_ < 0 ? 256 : flash_kib_, arena_kib_ < 0 ? 16 : arena_kib_);
    } else if (!alone) {
      many.emplace(out_);
    }

    ProgressLine line;
    int written = 0, left_out = 0;
    const auto leave_out = [&](const std::string& name, const std::string& problem) {
      line.Clear();
      Say("lockstep: " + name + ": " + problem);
      ++left_out;
    };
    for (const CaseSource& source : sources) {
      if (Interrupted()) throw InputError("interrupted; nothing was written");
      if (!source.problem.empty()) {
        leave_out(source.name, source.problem);
        continue;
      }
      if (line.Due())
        line.Show(fmt::format("{} of {} cases", &source - &sources[0], sources.size()));
      if (source.graph && !as_c) {
        if (!filter.Matches(TraitsOfGraph(source))) continue;
        many ? many->Add(source.graph(), captures.reference())
             : ExportGraph(out_, source.graph(), captures.reference());
        ++written;
        continue;
      }
      auto solved = SolvedCase::IfSelected(source, profile.arithmetic, {&filter, 1});
      if (!solved) continue;
      const Expectation& expected = solved->Expected(profile.arithmetic);
      if (!expected.undefined.empty()) {
        leave_out(source.name, expected.undefined);
        continue;
      }
      if (c_suite) {
        // A port may be older than the other operators, so a suite has them only on request.
        const OperatorInfo& op = Info(solved->test().model.op);
        if (!op.on_request() || filter.Names(op.name) || cases_.SuiteName().empty())
          c_suite->Offer(solved->test(), solved->traits(), expected);
        continue;
      }
      FolderExtras extras = RightAnswers(solved->test(), expected, profile);
      extras.format = format;
      if (trace_) extras.trace = InnerValuesOf(solved->test(), profile.arithmetic);
      many ? many->Add(solved->test(), extras) : WriteCaseFolder(out_, solved->test(), extras);
      ++written;
    }
    line.Clear();
    if (c_suite) {
      const std::string summary = c_suite->Write(environment.share);
      return Deliver(left_out > 0 ? kExitBadInput : kExitOk, {},
                     fmt::format("Wrote {} to {}\n", summary, Printable(out_)));
    }
    if (written == 0) throw InputError("there is no case to export");
    if (many) many->Finish();
    return Deliver(
        left_out > 0 ? kExitBadInput : kExitOk, {},
        fmt::format("Wrote {} case{} to {}\n", written, written == 1 ? "" : "s", Printable(out_)));
  }

 private:
  // Lets a case be named without --case. Returns whether a single one is all that was asked for.
  bool SortArguments() {
    std::vector<std::string>& names = cases_.cases;
    for (const std::string& text : std::exchange(cases_.paths, {})) {
      (NamesOneCase(text) ? names : cases_.paths).push_back(text);
    }
    if (!cases_.paths.empty() || !cases_.suite.empty()) return false;
    if (names.empty() && cases_.filter.empty() && Folded(format_) != "c") {
      throw InputError("name a recipe, a model or a --suite to export");
    }
    return names.size() == 1 && NamesOneCase(names[0]);
  }

  CaseFlags cases_;
  std::string out_, profile_, format_ = "tflite";
  bool trace_ = false;
  int flash_kib_ = -1, arena_kib_ = -1;
};

}  // namespace

std::unique_ptr<Command> MakeExportCommand() { return std::make_unique<ExportCommand>(); }

}  // namespace lockstep
