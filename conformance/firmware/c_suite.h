// Cases as C arrays with a main that checks them, for a device that has no link at all.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/staged_folder.h"
#include "conformance/cases/select/traits.h"
#include "conformance/firmware/program.h"
#include "conformance/judge/judge.h"

namespace lockstep {

// Its functions throw InputError. Nothing appears until Write.
class CSuite {
 public:
  // A port is judged by `profile` if `port_profiles` is empty, and otherwise by the one of those
  // that it declares, as far as the flash holds the cases that differ there.
  CSuite(const std::string& dir, Profile profile, std::vector<Profile> port_profiles, int flash_kib,
         int arena_kib);

  // Passes over a case that is too large, or that only Lockstep's judge can decide.
  void Offer(const Case& test, const Traits& traits, const Expectation& expected);
  // Chooses among those offered. Returns such as "312 cases of 229000 bytes, which reach …".
  std::string Write(const std::string& share);

 private:
  // A case under one arithmetic, as in lockstep_suite.h.
  struct Row {
    std::string name;
    Program program;
    Bytes answers;
    uint32_t serves = 0, leaves_out = 0;

    int64_t bytes() const;
  };
  struct Candidate {
    Case test;
    Row row;
    std::vector<int> features;  // its mode with each of its situations and options

    int64_t bytes() const { return row.bytes(); }
  };

  std::vector<const Candidate*> Choose() const;
  std::vector<Row> RowsOf(const std::vector<const Candidate*>& chosen) const;
  std::string Source(const std::vector<Row>& rows) const;

  StagedFolder folder_;
  const Profile profile_;
  const std::vector<Profile> port_profiles_;
  const int64_t room_, arena_;
  std::vector<Candidate> candidates_;
  std::map<std::string, int> feature_numbers_;
  std::vector<bool> is_situation_;  // by feature
};

}  // namespace lockstep
