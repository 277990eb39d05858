// The instances of our operators in a user's .tflite or .circle file, or in a C array of one.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/formats/coverage.h"
#include "models/ops/infer.h"
#include "models/ops/model.h"

namespace lockstep {

struct FileOperator {
  int subgraph = 0;
  int position = 0;  // among all of the subgraph's operators
  // Cut out, with the types and shapes that an interpreter would arrive at. Whatever another
  // operator computes is fed.
  Model model;
  std::vector<Inferred> stored_outputs;  // as the file declares them
  std::vector<std::string> notes;        // where the model departs from the file, and any warnings
  // Each weight that the model has, but Lockstep cannot read. Made-up ones would prove nothing.
  std::vector<std::string> unread;
  std::vector<std::string> problems;  // empty if it can be run
  bool is_lowered = false;            // part of a recurrent layer that is no operator of its own
  // The index of an earlier part that is the same in all but its tensors' names.
  std::optional<int> twin;
};

class ModelFile {
 public:
  // Throws an InputError that names the file and the cause. Without `micro_lstm`, an operator that
  // only that arithmetic defines has problems.
  explicit ModelFile(const std::string& path, bool micro_lstm = true);
  // One that is in memory. Messages call it by the name.
  ModelFile(const std::string& name, Bytes bytes);
  ~ModelFile();

  // In the file's order. To keep the list small, the constants here have no bytes.
  const std::vector<FileOperator>& operators() const;
  // The index in that list of the operator at this place, if it is one of ours.
  std::optional<int> Find(int subgraph, int position) const;
  // The model of operators()[index] with its constants' bytes. Any thread may call this.
  Model Load(int index) const;

  // The flatbuffer, also if the file holds it as a C array.
  std::span<const uint8_t> bytes() const;
  int subgraph_count() const;
  // As if all of `operators()` were checked.
  const ModelCoverage& coverage() const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace lockstep
