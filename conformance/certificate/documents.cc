#include "conformance/certificate/documents.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "conformance/targets/digest.h"
#include "models/error.h"
#include "models/words.h"

namespace lockstep {
namespace {

using Json = nlohmann::json;

constexpr int kFormat = 1;
constexpr const char* kLevelNames[] = {"out-of-scope", "none", "core", "complete"};

std::string Dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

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
          {"limits", claim.limits},
          {"profile_sha256", Sha256(claim.profile_toml)},
          {"waivers_sha256", Sha256(claim.waivers_toml)}};
}

std::string CertificateJson(const Claim& claim, const Examination& examination,
                            const std::string& outputs_digest) {
  Json json = ClaimObject(claim);
  json["suite_digest"] = examination.suite_digest;
  json["outputs_digest"] = outputs_digest;
  json["certified"] = examination.Holds();
  json["loosened"] = Loosenings(examination.report.targets[0].profile);
  for (const ModeInfo& info : kModes) {
    const ModeResult& mode = examination.modes[info.mode];
    if (mode.in_suite == 0) continue;
    json["modes"][ModeName(info.mode)] = {{"level", kLevelNames[static_cast<int>(mode.level())]},
                                          {"in_suite", mode.in_suite},
                                          {"in_scope", mode.in_scope()},
                                          {"passed", mode[Status::kPass]},
                                          {"inconclusive", mode[Status::kInconclusive]},
                                          {"waived", mode[Status::kWaived]},
                                          {"declined", mode[Status::kUnsupported]},
                                          {"failed", mode.failures()}};
  }
  return Dump(json);
}

std::string ResultsText(const Examination& examination) {
  std::string text = "case\tstatus\toutputs\n";
  for (size_t index = 0; index < examination.digests.size(); ++index) {
    const CaseResults& results = examination.report.cases[index];
    const std::string& digest = examination.digests[index];
    // Enough of the digest to name a changed case. The certificate has one over all of them.
    text +=
        fmt::format("{}\t{}\t{:.12}\n", results.name,
                    digest.empty() ? "missing" : StatusName(results.verdicts[0].status), digest);
  }
  return text;
}

}  // namespace

std::map<std::string, std::string> Documents(const Claim& claim, const Examination& examination) {
  const std::string outputs_digest = Sha256(Join(examination.digests, "\n"));
  return {{kTextFile, CertificateText(claim, examination, outputs_digest)},
          {kJsonFile, CertificateJson(claim, examination, outputs_digest)},
          {kResultsFile, ResultsText(examination)},
          {kProfileFile, claim.profile_toml},
          {kWaiversFile, claim.waivers_toml}};
}

std::string ClaimJson(const Claim& claim) { return Dump(ClaimObject(claim)); }

Claim ParseClaim(const std::string& text) {
  try {
    const Json json = Json::parse(text);
    const Json& format = json.at("format");
    if (format.is_number_integer() && format > kFormat) throw LaterFormat{format};
    const Json& target = json.at("target");
    Claim claim = {.lockstep = json.at("lockstep"),
                   .suite = json.at("suite"),
                   .target = {.name = target.at("name"), .emulated = target.at("emulated")}};
    target.at("identity").get_to(claim.target.identity);
    if (target.contains("scope")) claim.target.scope = target.at("scope").get<std::string>();
    json.at("limits").get_to(claim.limits);
    return claim;
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{} is damaged: {:.300}", kJsonFile, error.what()));
  }
}

}  // namespace lockstep
