// The files of a certificate that a person or a program reads.
#pragma once

#include <map>
#include <string>

#include "conformance/certificate/judged_run.h"

namespace lockstep {

inline constexpr char kTextFile[] = "certificate.txt", kJsonFile[] = "certificate.json",
                      kResultsFile[] = "results.tsv", kProfileFile[] = "profile.toml",
                      kWaiversFile[] = "waivers.toml", kChecksumsFile[] = "SHA256SUMS";
// Where `certify` works until it has finished.
inline constexpr char kUnfinishedFolder[] = "unfinished";

// By file name: all of the above but the checksums.
std::map<std::string, std::string> Documents(const Claim& claim, const JudgedRun& run);

// "21 of 21 modes in scope are certified (20 complete, 1 core)"
std::string VerdictLine(const JudgedRun& run);

// The readable certificate.
struct CertificateText {
  CertificateText(const Claim& claim, const JudgedRun& run);

  // Its first line whose facts `other` does not state, in whatever words. Or else nothing.
  std::string LineMissingFrom(std::string_view other) const;

  struct Line {
    std::string label, sentence;
    std::vector<std::string> facts;  // the names and numbers in the sentence, in their order
  };

  std::string text;
  std::vector<Line> lines;  // those that state facts
};

// The first fact of kJsonFile that `stored` has otherwise, or nothing. Throws InputError.
std::string WrongFactInJson(const std::string& stored, const Claim& claim, const JudgedRun& run);

// The part of kJsonFile that is known before any case has run.
std::string ClaimJson(const Claim& claim);

// Leaves the profile and the waivers empty. Throws InputError, or LaterFormat.
Claim ParseClaim(const std::string& text);
struct LaterFormat {
  std::string name;  // "format 2"
};

}  // namespace lockstep
