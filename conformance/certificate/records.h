// A target's raw outputs on disk. A file is one Zstandard frame of size-prefixed records.
#pragma once

#include <map>
#include <string>

#include "conformance/targets/protocol/target.h"

namespace lockstep {

// By the name of their case.
using Records = std::map<std::string, Bytes>;

Bytes EncodeRecord(const std::string& case_name, const Outcome& outcome);
// Takes what EncodeRecord or ReadRecords gave.
Outcome DecodeRecord(const Bytes& bytes);

// The same for one run of a graph. A record that does not fit the job counts as a crash.
Bytes EncodeRecord(const std::string& name, const GraphOutcome& outcome);
GraphOutcome DecodeRecord(const Bytes& bytes, const GraphJob& job);

// Both throw an InputError that names the file.
Records ReadRecords(const std::string& path);
void WriteRecords(const std::string& path, const Records& records);

}  // namespace lockstep
