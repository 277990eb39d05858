// What a check of a model file leaves out.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep {

// The operators of one kind.
struct Unchecked {
  std::string op;
  int64_t count = 0;
  bool recurrent = false;  // some of them are a recurrent layer, or look like part of one
};

// One of our operators that a run of the whole model came to.
struct Reached {
  std::string case_name;
  std::string op;
  std::string output;  // the tensor's name, which tells its author the layer
  int64_t runs = 1;    // of which only the last is checked
};

struct ModelCoverage {
  std::string path;
  int64_t operators = 0;                        // of every kind
  std::vector<Unchecked> unchecked;             // sorted by kind
  std::string among;                            // what a reader would miss most, such as "1 SVDF"
  std::vector<std::string> notes;               // warnings about operators that are checked
  std::optional<std::vector<Reached>> reached;  // with --model-input, in the order of their running
};

void AddUnchecked(const Unchecked& more, std::vector<Unchecked>& kinds);

// "NOT CHECKED: 47 of 57 operators of m.tflite, among them ...", then the notes. Printable.
std::vector<std::string> CoverageLines(const ModelCoverage& model);

class TfliteFile;
struct RecurrentLayer;

// Of the operators that compute something, and are none of ours. Throws InputError.
ModelCoverage SurveyOthers(const TfliteFile& file, std::span<const RecurrentLayer> found);

}  // namespace lockstep
