// A case as a folder that can be used without Lockstep: findings and exports. See docs/devices.md.
// Every function here throws an InputError that names the file and the cause.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "conformance/judge/inner_values.h"
#include "conformance/targets/protocol/target.h"
#include "models/formats/tflite_writer.h"
#include "models/ops/case_source.h"

namespace lockstep {

// What each element of a call's outputs must lie between, both ends included.
struct OutputBounds {
  std::vector<Array> lower, upper;  // by output

  bool operator==(const OutputBounds&) const = default;
};

// All that a folder holds beside the case. The lists go by call, and may be short or empty.
struct FolderExtras {
  std::string profile = "litert";
  std::string explanation;  // for a finding: what went wrong, in plain text
  std::vector<CallResult> expected, actual;
  std::vector<OutputBounds> bounds;
  std::map<std::string, std::string> details;  // for the manifest, such as "target"
  InnerValues trace;                           // only written
  FileFormat format = FileFormat::kTflite;

  bool operator==(const FolderExtras&) const = default;
};

struct CaseFolder {
  Case test;           // named by the folder's path
  std::string origin;  // the name that it was written with
  FolderExtras extras;
};

// What the folder holds besides a case as Lockstep wrote it, as a phrase, or nothing.
std::string ForeignFileInCaseFolder(const std::string& dir);
// Atomic. It replaces an earlier case folder, but none with a foreign file.
void WriteCaseFolder(const std::string& dir, const Case& test, const FolderExtras& extras);
// The case is safe to run: its calls fit its model, which is valid unless a label says otherwise.
CaseFolder ReadCaseFolder(const std::string& dir);

// Only the case, which is quicker.
Case ReadFolderCase(const std::string& dir);

bool IsCaseFolder(const std::string& dir);
// `dir` if it is a case folder, or else those below it, sorted. Hidden folders are left out.
std::vector<std::string> FindCaseFolders(const std::string& dir);
// The folders that have an export's index: `dir` itself, and those of the case folders below it.
std::vector<std::string> FindExports(const std::string& dir);
// A case for each case folder; one that cannot be read has a `problem`. Throws if there is none.
std::vector<CaseSource> FolderCases(const std::string& dir);

}  // namespace lockstep
