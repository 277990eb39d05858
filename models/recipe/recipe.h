// A case on one line. See docs/cases.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/ops/case.h"
#include "models/ops/operator.h"

namespace lockstep {

struct Dimension {
  int32_t size = 1;
  bool unknown = false;  // in the signature; `size` is what the first call uses

  bool operator==(const Dimension&) const = default;
};
using Dimensions = std::vector<Dimension>;

enum class Side : uint8_t { kNeither, kA, kB };

// The cells of a bidirectional operator that have an option.
enum class Directions : uint8_t { kBoth, kForward, kBackward };

// What a pattern expands to never changes. A better one gets a new name.
enum class ValuePattern : uint8_t {
  kUniform,
  kTies,
  kExtremes,
  kTiny,
  kSpread,
  kNonFinite,
  kBounds,
  kCancel,
  kSweep,
  kSparse,
  kRows,
  kZero,
  kAligned,
  kMinus128,
  kSaturate,
  kLatch,
  kOffset,
  kHalves,
  kStructured,
  kPlateau,
  kHuge,
  kHold,
  kPositive,
  kCount,
  kRamp,
  kEdges,
  kShut,
};
inline constexpr std::string_view kValuePatternNames[] = {
    "uniform",  "ties",     "extremes", "tiny",   "spread",     "nonfinite", "bounds",
    "cancel",   "sweep",    "sparse",   "rows",   "zero",       "aligned",   "minus128",
    "saturate", "latch",    "offset",   "halves", "structured", "plateau",   "huge",
    "hold",     "positive", "count",    "ramp",   "edges",      "shut"};

enum class WeightPattern : uint8_t { kRandom, kInitial, kPruned, kFloat16, kTrained, kBell };
inline constexpr std::string_view kWeightPatternNames[] = {"random",  "initial", "pruned",
                                                           "float16", "trained", "bell"};

enum class ScalePattern : uint8_t {
  kTypical,
  kEqual,
  kPot,
  kNearPot,
  kExtreme,
  kHalf,
  kNarrow,
  kWide,
  kDyadic,
  kFar,
  kCoarse,
  kMultiples,
  kUnlike,
};
inline constexpr std::string_view kScalePatternNames[] = {
    "typical", "equal",  "pot", "near-pot", "extreme",   "half",  "narrow",
    "wide",    "dyadic", "far", "coarse",   "multiples", "unlike"};

enum class ZeroPattern : uint8_t { kTypical, kZero, kLow, kHigh, kMixed };
inline constexpr std::string_view kZeroPatternNames[] = {"typical", "zero", "low", "high", "mixed"};

// Each is one invocation, on new inputs unless it is kAgain.
enum class CallKind : uint8_t { kRun, kAgain, kReset, kWarm, kWeights, kResize, kQuiet, kCell };
inline constexpr std::string_view kCallKindNames[] = {"run",     "again",  "reset", "warm",
                                                      "weights", "resize", "quiet", "cell"};

// What QUANTIZE starts from.
enum class From : uint8_t { kFloat32, kUint8, kInt8, kInt16 };
inline constexpr std::string_view kFromNames[] = {"float32", "uint8", "int8", "int16"};
inline constexpr Type kFromTypes[] = {LOCKSTEP_FLOAT32, LOCKSTEP_UINT8, LOCKSTEP_INT8,
                                      LOCKSTEP_INT16};

// A unary operator has those of a.
struct BinaryWords {
  Dimensions a, b;
  bool same = false;  // one tensor is both operands
  Side constant = Side::kNeither;
  Side in_place = Side::kNeither;
  bool pot_flag = false;       // pot_scale_int16 is set although the scales rule the shift path out
  int skip_a = 0, skip_b = 0;  // values of the operand's pattern that are left out at its start

  bool operator==(const BinaryWords&) const = default;
};

struct UnaryWords {
  From from = From::kFloat32;
  int channel_axis = -1;  // below 0 is per-tensor

  bool operator==(const UnaryWords&) const = default;
};

// Of FULLY_CONNECTED, besides `inputs`, `cells` and `fed_weights` below.
struct DenseWords {
  Dimensions rows = {{}};  // the axes of x before its last
  bool keep_num_dims = false;
  bool folded = false;  // a row of x has two axes
  bool per_channel = false;
  bool weight_zero = false;  // int8 weights have a zero point
  bool no_bias = false;
  bool inputs2 = false;  // the bias is not even listed as absent
  bool sum32 = false;    // 16x8 sums in 32 bits
  bool untyped = false;  // 16x8 has no quantized_bias_type

  bool operator==(const DenseWords&) const = default;
};

// Of the recurrent kind.
struct LayerWords {
  Dimension batch, steps;
  int inputs = 1;
  int cells = 1;
  bool time_major = false;
  bool fed_weights = false;

  // LSTM
  int outputs = 0;  // 0 is no projection
  bool cifg = false;
  bool peephole = false;
  bool proj_bias = false;
  bool layer_norm = false;
  bool diagonal = false;
  bool half_diagonal = false;  // only R_i and R_c
  bool inputs20 = false;
  bool ignored_inputs = false;  // has the inputs that are accepted and ignored
  bool flat_state = false;      // h and c have rank 1
  float cell_clip = 0;
  float proj_clip = 0;
  int cell_exponent = -12;

  // Bidirectional
  bool merge_outputs = false;
  bool aux = false;
  int aux_inputs = 0;      // 0 is no auxiliary weights
  int backward_cells = 0;  // 0 is as many as forward
  Directions cifg_only = Directions::kBoth, peephole_only = Directions::kBoth,
             projection_only = Directions::kBoth;

  bool operator==(const LayerWords&) const = default;
};

// What a graph is made of. The last is no layer, but a few operators.
enum class GraphCell : uint8_t { kNone, kLstm, kGru, kRnn, kMotif };
inline constexpr std::string_view kCellNames[] = {"", "lstm", "gru", "rnn", "motif"};

enum class LayerForm : uint8_t { kUnrolled, kLoop, kStep };
inline constexpr std::string_view kFormNames[] = {"unrolled", "loop", "step"};

enum class LayerDirection : uint8_t { kForward, kBackward, kBoth };
inline constexpr std::string_view kLayerDirectionNames[] = {"forward", "backward", "both"};

enum class StateForm : uint8_t { kTensors, kZero, kVariables, kCodes };
inline constexpr std::string_view kStateFormNames[] = {"tensors", "zero", "variables", "codes"};

// clang-format off
enum class Motif : uint8_t {
  kOutputRead, kTwoReaders, kConstants, kAlias, kHalves, kRequantize, kMulAdd, kAddAdd, kSwish,
  kFcMul, kFcAdd, kFcSub, kFcColumn, kFcRank, kFcInput, kFcFc, kFcTwice, kMulFc, kGrowFc,
};
inline constexpr std::string_view kMotifNames[] = {
  "output-read", "two-readers", "constants", "alias", "halves", "requantize", "mul-add", "add-add", "swish",
  "fc-mul", "fc-add", "fc-sub", "fc-column", "fc-rank", "fc-input", "fc-fc", "fc-twice", "mul-fc", "grow-fc"};
// clang-format on
constexpr bool HasDense(Motif motif) { return motif >= Motif::kFcMul; }

// A graph has the mode of its FULLY_CONNECTED, that operator's `per_channel`, and the sizes and
// options of LayerWords.
struct GraphWords {
  GraphCell cell = GraphCell::kNone;
  LayerForm form = LayerForm::kUnrolled;
  Motif motif = Motif::kOutputRead;
  LayerDirection direction = LayerDirection::kForward;
  StateForm state = StateForm::kTensors;
  bool torch = false;
  bool reset_before = false;
  bool last_only = false;
  bool gates_out = false;
  bool swapped = false;

  bool operator==(const GraphWords&) const = default;
};

// The common words, and those of its kind. Another kind's keep their defaults.
struct Recipe {
  // Every option has its default, and every size is 1.
  explicit Recipe(Mode of = LOCKSTEP_ADD_FLOAT32)
      : mode(of), activation(Info(OpOf(of)).usual_activation) {}

  Mode mode;
  Activation activation;
  BinaryWords binary;
  UnaryWords unary;
  DenseWords dense;
  LayerWords layer;
  GraphWords graph;
  bool shared = false;  // some operands have the same bytes
  ValuePattern values = ValuePattern::kUniform;
  WeightPattern weights = WeightPattern::kRandom;
  ScalePattern scales = ScalePattern::kTypical;
  ZeroPattern zeros = ZeroPattern::kTypical;
  std::vector<CallKind> calls = {CallKind::kRun};
  Placement memory = Placement::kEnd;
  Host host = Host::kPlain;
  FileStyle file_style = FileStyle::kUsual;
  std::string invalid;  // the name of a defect, for a model that is invalid on purpose
  uint64_t seed = 0;

  bool operator==(const Recipe&) const = default;
};

// A member of the recipe or of one of its parts.
template <typename Value, typename Part>
constexpr auto& At(auto& recipe, Value Part::* member) {
  if constexpr (std::is_same_v<Part, BinaryWords>) {
    return recipe.binary.*member;
  } else if constexpr (std::is_same_v<Part, UnaryWords>) {
    return recipe.unary.*member;
  } else if constexpr (std::is_same_v<Part, DenseWords>) {
    return recipe.dense.*member;
  } else if constexpr (std::is_same_v<Part, LayerWords>) {
    return recipe.layer.*member;
  } else if constexpr (std::is_same_v<Part, GraphWords>) {
    return recipe.graph.*member;
  } else {
    return recipe.*member;
  }
}

inline bool IsGraph(const Recipe& recipe) { return recipe.graph.cell != GraphCell::kNone; }

// Takes the words in any order and letter case. Throws an InputError that names the cause.
Recipe ParseRecipe(std::string_view text);
// The one canonical spelling.
std::string RecipeText(const Recipe& recipe);
// Whether the text starts with an operator's name, and so is not meant as a path.
bool LooksLikeRecipe(std::string_view text);

// Why the recipe cannot be expanded, or nothing if it can.
std::string RecipeProblem(const Recipe& recipe);
// Resets the options, patterns and calls that do not go with the rest. For generators.
Recipe WithoutMisfits(Recipe recipe);

// The traits that its tensors will not show, such as "values=ties".
std::vector<std::string> RecipeLabels(const Recipe& recipe);

// The same bytes on every platform and in every release. The recipe must have no problem. A graph
// is no Case, so that throws InputError.
Case RecipeCase(const Recipe& recipe);

}  // namespace lockstep
