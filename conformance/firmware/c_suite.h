// Cases as C arrays with a main that checks them, for a device that has no link at all.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "conformance/firmware/program.h"
#include "conformance/judge/judge.h"
#include "conformance/select/traits.h"
#include "models/base/staged_folder.h"

namespace lockstep {

// Its functions throw InputError. Nothing appears until Write.
class CSuite {
 public:
  CSuite(const std::string& dir, Profile profile, int flash_kib, int arena_kib);

  // Passes over a case that is too large, or that only Lockstep's judge can decide.
  void Offer(const Case& test, const Traits& traits, const Expectation& expected);
  // Chooses among those offered. Returns such as "312 cases of 229000 bytes, which reach …".
  std::string Write(const std::string& share);

 private:
  struct Candidate {
    std::string name;
    Program program;
    Bytes answers;
    std::vector<int> features;  // its mode with each of its situations and options

    int64_t bytes() const;
  };

  std::vector<const Candidate*> Choose() const;
  std::string Source(const std::vector<const Candidate*>& chosen) const;

  StagedFolder folder_;
  const Profile profile_;
  const int64_t room_, arena_;
  std::vector<Candidate> candidates_;
  std::map<std::string, int> feature_numbers_;
  std::vector<bool> is_situation_;  // by feature
};

}  // namespace lockstep
