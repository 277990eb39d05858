// Cases with their right answers, for projects and devices that have no Lockstep.
#pragma once

#include <string>
#include <vector>

#include "base/staged_folder.h"
#include "conformance/folder/case_folder.h"
#include "conformance/folder/graph_folder.h"
#include "conformance/folder/manifest.h"
#include "conformance/judge/judge.h"

namespace lockstep {

// The profile, the expected results and, where right results differ, plain bounds if there are any.
FolderExtras RightAnswers(const Case& test, const Expectation& expected, const Profile& profile);

// A folder of numbered case folders, with an index. Nothing appears until Finish.
class Export {
 public:
  // Refuses a folder that holds anything: a device's outputs may be among it.
  explicit Export(const std::string& dir);

  void Add(const Case& test, const FolderExtras& extras);
  void Add(const GraphCase& test, const GraphRunner& oracle);
  void Finish();
  int size() const { return static_cast<int>(index_.size()); }

 private:
  StagedFolder folder_;
  std::vector<IndexEntry> index_;
};

}  // namespace lockstep
