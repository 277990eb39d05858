#include "conformance/certificate/documents.h"

#include <fmt/core.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/json.h"

namespace lockstep {
namespace {

constexpr int kFormat = 1;
constexpr const char* kLevelNames[] = {"out-of-scope", "none", "core", "complete"};

Json ClaimObject(const Claim& claim) {
  Json target = {{"name", claim.target.name},
                 {"emulated", claim.target.emulated},
                 {"identity", claim.target.identity}};
  if (claim.target.scope) target["scope"] = *claim.target.scope;
  return {{"format", kFormat},
          {"command", "certify"},
          {"lockstep", claim.lockstep},
          {"suite", claim.suite},
          {"target", std::move(target)},
          {"limits", claim.narrowings},
          {"edition", claim.edition},
          {"resumed_cases", claim.resumed_cases},
          {"profile_sha256", Sha256(claim.profile_toml)},
          {"waivers_sha256", Sha256(claim.waivers_toml)}};
}

Json CertificateJson(const Claim& claim, const JudgedRun& run) {
  Json json = ClaimObject(claim);
  json["suite_digest"] = run.suite_digest;
  json["outputs_digest"] = run.OutputsDigest();
  json["certified"] = run.Holds();
  json["loosened"] = Loosenings(run.report.targets[0].profile);
  const TargetSummary summary = Summarize(run.report, 0);
  for (int number = 0; number < kAllModeCount; ++number) {
    const ModeResult& mode = run.modes[number];
    if (mode.in_suite == 0) continue;
    Json& entry = json["modes"][NameOfMode(number)];
    entry = {{"level", kLevelNames[static_cast<int>(mode.level())]},
             {"in_suite", mode.in_suite},
             {"in_scope", mode.in_scope()},
             {"passed", mode[Status::kPass]},
             {"inconclusive", mode[Status::kInconclusive]},
             {"waived", mode[Status::kWaived]},
             {"declined", mode[Status::kUnsupported]},
             {"failed", mode.failures()},
             {"evidence", mode.evidence()}};
    if (const auto [operators, taken, left] = mode.offload; operators > 0)
      entry.update({{"operators", operators}, {"accelerated", taken}, {"arithmetic_left", left}});
    if (number >= kModeCount || !summary.accuracy[number]) continue;
    entry.update({{"margin", summary.accuracy[number]->MarginText()},
                  {"precision", summary.accuracy[number]->PrecisionText(kModes[number].mode)}});
  }
  return json;
}

std::string ResultsText(const JudgedRun& run) {
  std::string text = "case\tstatus\toutputs\n";
  for (size_t index = 0; index < run.digests.size(); ++index) {
    const CaseResults& results = run.report.cases[index];
    const std::string& digest = run.digests[index];
    // Enough of the digest to name a changed case. The certificate has one over all of them.
    text +=
        fmt::format("{}\t{}\t{:.12}\n", results.name,
                    digest.empty() ? "missing" : StatusName(results.verdicts[0].status), digest);
  }
  return text;
}

}  // namespace

std::map<std::string, std::string> Documents(const Claim& claim, const JudgedRun& run) {
  return {{kTextFile, CertificateText(claim, run).text},
          {kJsonFile, Dump(CertificateJson(claim, run), 2)},
          {kResultsFile, ResultsText(run)},
          {kProfileFile, claim.profile_toml},
          {kWaiversFile, claim.waivers_toml}};
}

std::string WrongFactInJson(const std::string& stored, const Claim& claim, const JudgedRun& run) {
  const auto facts_of = [](Json json) {
    json["loosened"] = !json["loosened"].empty();
    for (Json& mode : json["modes"]) {
      // These follow the bounds, which may improve.
      if (mode.is_object()) mode.erase("margin"), mode.erase("precision");
    }
    return json;
  };
  const Json said = facts_of(ParseJson(stored, [](auto&&...) { return true; }));
  for (const Json& change : Json::diff(said, facts_of(CertificateJson(claim, run)))) {
    const std::string path = change["path"];
    const bool is_newer_key =
        path == "/edition" || path == "/resumed_cases" || path.ends_with("/evidence");
    if (change["op"] == "add" && is_newer_key) continue;
    return fmt::format("{} must {}", path,
                       change.contains("value") ? "be " + Dump(change["value"]) : "not be there");
  }
  return "";
}

std::string ClaimJson(const Claim& claim) { return Dump(ClaimObject(claim), 2); }

Claim ParseClaim(const std::string& text) {
  try {
    const Json json = ParseJson(text);
    const Json& format = json.at("format");
    if (format.is_number_integer() && format > kFormat)
      throw LaterFormat{"format " + format.dump()};
    const Json& target = json.at("target");
    Claim claim = {.lockstep = json.at("lockstep"),
                   .suite = json.at("suite"),
                   .target = {.name = target.at("name"), .emulated = target.at("emulated")}};
    target.at("identity").get_to(claim.target.identity);
    if (target.contains("scope")) claim.target.scope = target.at("scope").get<std::string>();
    json.at("limits").get_to(claim.narrowings);
    claim.edition = json.contains("edition") ? Integer(json, "edition", 1) : 1;
    if (claim.edition > kEdition) throw LaterFormat{fmt::format("edition {}", claim.edition)};
    ReadInteger(json, "resumed_cases", claim.resumed_cases);
    return claim;
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{} is damaged: {}", kJsonFile, CauseOf(error)));
  }
}

}  // namespace lockstep
