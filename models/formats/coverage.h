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

// Where in a recurrent layer an operator stands.
struct Whereabouts {
  // With the frame, if there are several. A fused layer has its steps within. Either may be -1.
  std::string Text(int frame, int frames, int inner_step = -1) const;

  std::string what;  // "the forget gate's LOGISTIC in LSTM layer 1"; empty outside of such a layer
  int step = -1;     // of its first pass
};

// Some of a layer's values, such as its "cell values", and how many are saturated or clipped.
struct AtLimits {
  double share() const { return static_cast<double>(count) / static_cast<double>(total); }

  std::string layer, values;
  int64_t count = 0, total = 0;
};

// One of our operators that a run of the whole model came to.
struct Reached {
  std::string case_name;
  std::string op;
  std::string output;  // the tensor's name, which tells its author the layer
  int64_t runs = 1;    // over all frames
  Whereabouts where;
};

struct ModelCoverage {
  std::string path;
  int64_t operators = 0;                        // of every kind
  std::vector<Unchecked> unchecked;             // sorted by kind
  std::string among;                            // what a reader would miss most, such as "1 SVDF"
  std::vector<std::string> notes;               // warnings about operators that are checked
  std::optional<std::vector<Reached>> reached;  // with --model-input, in the order of their running
  int frames = 1;
  std::vector<AtLimits> limits;  // in LiteRT
};

void AddUnchecked(const Unchecked& more, std::vector<Unchecked>& kinds);

// "NOT CHECKED: 47 of 57 operators of m.tflite, among them ...", then the notes. Printable.
std::vector<std::string> CoverageLines(const ModelCoverage& model);

class TfliteFile;
struct RecurrentLayer;

// Of the operators that compute something, and are none of ours. Throws InputError.
ModelCoverage SurveyOthers(const TfliteFile& file, std::span<const RecurrentLayer> found);

}  // namespace lockstep
