// Making and verifying a certificate's folder. See docs/certificates.md.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conformance/certificate/documents.h"

namespace lockstep {

// The cases of the claim's suite, under its profile. Throws InputError.
using SuiteLookup = std::function<std::vector<CaseSource>(const Claim&)>;
std::vector<CaseSource> PublishedSuite(const Claim& claim);

struct Certificate {
  JudgedRun run;
  std::string text;         // the readable certificate, as the stored outputs bear it out
  std::string fingerprint;  // the SHA-256 of the checksums, and so of the whole folder
};

// Goes on with an unfinished run of the same claim in `dir`. An earlier certificate there stays
// until the new one is whole. Throws InputError.
Certificate Certify(const Claim& given, const std::string& dir, const RunOptions& options,
                    const SuiteLookup& lookup = PublishedSuite);

struct Verification {
  std::optional<Certificate> certificate;  // none if the claim cannot be read
  std::vector<std::string> problems;       // where the folder is not what `certify` wrote
  bool has_unfinished_run = false;         // which is ignored
};

// Throws InputError if `dir` is no certificate at all, or needs a later Lockstep.
Verification Verify(const std::string& dir, const RunOptions& options,
                    const SuiteLookup& lookup = PublishedSuite);

}  // namespace lockstep
