#include "conformance/cases/select/traits.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/words.h"
#include "conformance/cases/select/trigger.h"
#include "models/ops/decode.h"
#include "models/ops/infer.h"
#include "models/ops/sizes.h"
#include "models/ops/validate.h"
#include "models/ops/view.h"
#include "models/recipe/graph_modes.h"
#include "models/recipe/kind.h"
#include "models/recipe/recipe_sizes.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

// Before each trait of Traits::WithIntended, so that no word of a selection equals it.
constexpr std::string_view kIntended = "intended:";

// Tells most words apart, and is the same for a key and for "key=value".
uint32_t Signature(std::string_view word) {
  uint32_t signature = 0;
  for (size_t i = 0; i < word.size() && word[i] != '='; ++i) signature = signature * 31 + word[i];
  return signature;
}

void AddModeTraits(Mode mode, Traits& traits) {
  traits.Add(Info(mode).name);
  if (IsHybrid(mode)) traits.Add("hybrid");
  if (IsAsymmetric(mode)) traits.Add("asymmetric");
  if (IsQuantized(mode)) traits.Add("quantized");
}

void AddOptionTraits(const Recipe& options, Traits& traits) {
  for (const RecipeWord& word : KindOf(options).words) {
    if (word.IsFlag() && !word.IsDefault(options)) traits.Add(word.name);
    if (word.kind == WordKind::kSetting && word.Fits(options)) traits.Add(word.Text(options));
  }
}

bool NeedsTensors(std::string_view key) {
  constexpr std::string_view kKeys[] = {
      "broadcast",   "scalar",      "carry",     "reset",           "warm",
      "new_weights", "resize",      "unknown",   "empty",           "partly_empty",
      "diagonal",    "bytes",       "footprint", "shift",           "const_rank",
      "const_rows",  "const_block", "fed_rank",  "cell_clip_codes", "proj_clip_codes"};
  return IsSituation(key) || std::ranges::count(kKeys, key) > 0;
}

bool NeedsResizedTensors(std::string_view key) {
  return key == "b" || key == "t" || key == "elements" || NeedsTensors(key);
}

void AddElementwiseSizes(const Recipe& recipe, Traits& traits) {
  const BinaryWords& words = recipe.binary;
  const Shape y = *BroadcastShapes(SizesOf(words.a), SizesOf(words.b));
  traits.Add("rank", std::ssize(y));
  traits.Add("elements", ElementCount(y));
}

void AddProductSizes(int64_t rows, int inputs, int outputs, Traits& traits) {
  traits.Add("b", rows);
  traits.Add("i", inputs);
  traits.Add("c", outputs);
  traits.Add("o", outputs);
}

void AddDenseSizes(const Recipe& recipe, Traits& traits) {
  const int64_t rows = ElementCount(SizesOf(recipe.dense.rows));
  AddProductSizes(rows, recipe.layer.inputs, recipe.layer.cells, traits);
  traits.Add("rank", recipe.dense.keep_num_dims ? std::ssize(recipe.dense.rows) + 1 : 2);
  traits.Add("x_rank", std::ssize(recipe.dense.rows) + 1 + recipe.dense.folded);
  traits.Add("elements", rows * recipe.layer.cells);
}

void AddLayerSizes(const Recipe& recipe, Traits& traits) {
  const LayerWords& layer = recipe.layer;
  const int forward = layer.outputs > 0 ? layer.outputs : layer.cells;
  const int backward = layer.backward_cells > 0 ? layer.backward_cells : forward;
  traits.Add("b", layer.batch.size);
  traits.Add("t", layer.steps.size);
  traits.Add("i", layer.inputs);
  traits.Add("c", std::max(layer.cells, layer.backward_cells));
  traits.Add("o", std::max(forward, backward));
  if (layer.aux_inputs > 0) traits.Add("aux_i", layer.aux_inputs);
  traits.Add("rank", OperatorOf(recipe.mode).single_step ? 2 : 3);
  traits.Add("elements", int64_t{layer.batch.size} * layer.steps.size *
                             (layer.merge_outputs ? forward + backward : forward));
}

Traits TraitsOfGraph(const Recipe& recipe) {
  const LayerWords& layer = recipe.layer;
  const int outputs = layer.outputs > 0 ? layer.outputs : layer.cells;
  Traits traits(kGraphTrait);
  traits.Add(CellName(recipe));
  if (recipe.graph.cell == GraphCell::kMotif)
    traits.Add("motif=" + spelling::Text(recipe.graph.motif));
  AddModeTraits(recipe.mode, traits);
  AddOptionTraits(recipe, traits);
  if (recipe.graph.cell != GraphCell::kMotif) traits.Add("act=none");
  traits.Add("b", layer.batch.size);
  traits.Add("t", layer.steps.size);
  traits.Add("i", layer.inputs);
  traits.Add("c", layer.cells);
  traits.Add("o", outputs);
  traits.Add("elements", int64_t{layer.batch.size} * layer.steps.size * outputs);
  traits.Add("calls", std::ssize(recipe.calls));
  const std::span later = std::span(recipe.calls).subspan(1);
  if (KeepsState(recipe) && (std::ranges::count(later, CallKind::kRun) > 0 ||
                             (recipe.graph.form == LayerForm::kStep && layer.steps.size > 1)))
    traits.Add("carry");
  if (std::ranges::count(recipe.calls, CallKind::kReset) > 0) traits.Add("reset");
  // The file stores a batch of 1, as converters do.
  if (layer.batch.unknown) traits.Add(layer.batch.size > 1 ? "unknown resize" : "unknown");
  for (const std::string& label : RecipeLabels(recipe)) traits.Add(label);
  return traits;
}

class Describer {
 public:
  explicit Describer(const Case& test) : test_(test), model_(test.model) {}

  Traits Describe() && {
    traits_.Add(Info(model_.op).name);
    if (const std::optional<Mode> mode = ModeOf(model_)) AddModeTraits(*mode, traits_);
    if (IsValid(test_)) {
      DescribeValid();
    } else {
      traits_.Add("invalid");
      DescribeIntended();
    }
    for (const std::string& label : test_.labels) traits_.Add(label);
    return std::move(traits_);
  }

 private:
  void Flag(std::string_view word, bool holds) {
    if (holds) traits_.Add(word);
  }
  void DescribeIntended() {
    std::optional<Recipe> recipe = CanonicalRecipe(test_.name);
    if (!recipe || recipe->invalid.empty()) return;
    recipe->invalid.clear();
    const Traits intended = TraitsOf(RecipeCase(*recipe));
    for (const std::string_view word : intended.Words()) {
      if (!traits_.Has(word)) traits_.Add(std::string(kIntended).append(word));
    }
  }

  void DescribeValid() {
    DescribeCalls();
    AddOptionTraits(OptionsOf(test_), traits_);
    const Decoded decoded = Decode(largest_, std::vector<void*>(model_.tensors.size()));
    (this->*ForKindOf(decoded.op.mode, &Describer::DescribeBinary, &Describer::DescribeUnary,
                      &Describer::DescribeDense, &Describer::DescribeSequence))(decoded.op);
  }

  // Also finds the model as it is in the call with the most bytes, which sizes are taken from.
  void DescribeCalls() {
    Model model = model_;
    for (Tensor& tensor : model.tensors) {
      if (tensor.data) tensor.data = Bytes();
    }
    bool carry = false, reset = false, warm = false, weights = false, resize = false;
    bool broadcast = false;
    bool some_empty = ElementCount(InferConcrete(model).at(0).shape) == 0;  // as it is stored
    int64_t most_bytes = -1;
    for (const Call& call : test_.calls) {
      const bool later = &call != &test_.calls.front();
      bool writes_state = false;
      for (const Write& write : call.writes) {
        Tensor& tensor = model.tensors[write.tensor];
        writes_state |= tensor.is_variable;
        weights |= later && RoleOf(model, write.tensor) == InputRole::kWeight;
        resize |= std::exchange(tensor.shape, write.value.shape) != write.value.shape;
      }
      carry |= later && !call.reset && !writes_state;
      reset |= call.reset;
      warm |= writes_state;
      broadcast |= Info(model.op).kind == OperatorKind::kBinary &&
                   model.Input(0)->shape != model.Input(1)->shape;
      SizeOutputs(model);
      int64_t bytes = 0;
      for (const Tensor& tensor : model.tensors) bytes += static_cast<int64_t>(ByteCount(tensor));
      some_empty |= ElementCount(model.tensors[model.outputs[0]].shape) == 0;
      if (bytes > most_bytes) most_bytes = bytes, largest_ = model;
    }
    const Shape& output = largest_.tensors[model.outputs[0]].shape;
    Flag("broadcast", broadcast);
    Flag("carry", carry && HasState(model.op));
    Flag("reset", reset);
    Flag("warm", warm);
    Flag("new_weights", weights);
    Flag("resize", resize);
    Flag("unknown", std::ranges::any_of(model.tensors, [](const Tensor& tensor) {
           return std::ranges::count(tensor.signature, kUnknown) > 0;
         }));
    Flag("empty", ElementCount(output) == 0);
    Flag("partly_empty", some_empty && ElementCount(output) > 0);
    traits_.Add("calls", std::ssize(test_.calls));
    traits_.Add("rank", std::ssize(output));
    traits_.Add("elements", ElementCount(output));
    traits_.Add("bytes", most_bytes);
    traits_.Add("footprint", Footprint(test_));
  }

  void DescribeBinary(const lockstep_op& op) {
    const auto& [a, b, y] = op.add;
    Flag("scalar", a.rank == 0 || b.rank == 0);
    const bool a_is_constant = model_.Input(0)->data.has_value();
    if (a_is_constant != model_.Input(1)->data.has_value()) {
      const lockstep_tensor &constant = a_is_constant ? a : b, &fed = a_is_constant ? b : a;
      traits_.Add("const_rank", constant.rank);
      traits_.Add("const_rows",
                  constant.rank > 0 && constant.rank == y.rank ? constant.shape[0] : 1);
      traits_.Add("fed_rank", fed.rank);
    }
    int64_t block = 1;
    for (int back = 1; back <= y.rank; ++back) {
      const auto size = [&](const lockstep_tensor& of) {
        return back > of.rank ? 1 : of.shape[of.rank - back];
      };
      if (size(a) != size(b)) {
        if (model_.Input(size(a) == 1 ? 0 : 1)->data) traits_.Add("const_block", block);
        break;
      }
      block *= size(a);
    }
    if (IsShiftPath(op.mode)) {
      traits_.Add("shift", std::lround(std::log2(double{y.scale} / std::min(a.scale, b.scale))));
    }
  }

  void DescribeUnary(const lockstep_op& op) { Flag("scalar", op.unary.a.rank == 0); }

  void DescribeDense(const lockstep_op& op) {
    AddProductSizes(op.dense.rows, op.dense.inputs, op.dense.outputs, traits_);
    traits_.Add("x_rank", op.dense.x.rank);
  }

  // Of two directions the larger size counts, so that a limit in a scope holds for both.
  void DescribeSequence(const lockstep_op& op) {
    const lockstep_op &first = PartsOf(op).front(), &last = PartsOf(op).back();
    traits_.Add("b", first.sequence.batch);
    traits_.Add("t", first.sequence.steps);
    traits_.Add("i", first.sequence.inputs);
    traits_.Add("c", std::max(first.sequence.cells, last.sequence.cells));
    traits_.Add("o", std::max(first.sequence.outputs, last.sequence.outputs));
    if (first.direction.aux.present) traits_.Add("aux_i", first.direction.aux.shape[2]);
    if (!IsQuantized(op.mode)) return;
    const auto codes = [&](std::string_view key, float clip, float scale) {
      if (clip > 0) traits_.Add(key, static_cast<int64_t>(std::min(clip / scale, 0x1p30f)));
    };
    codes("cell_clip_codes", first.lstm.cell_clip, first.lstm.c.scale);
    if (first.lstm.projection.present)
      codes("proj_clip_codes", first.lstm.proj_clip, first.sequence.y.scale);
  }

  const Case& test_;
  const Model& model_;
  Model largest_;
  Traits traits_;
};

}  // namespace

void Traits::Add(std::string_view word) {
  if (word.empty()) return;
  size_t start = text_.size();
  text_.append(word).push_back(' ');
  for (size_t end; start < text_.size(); start = end + 1) {
    end = text_.find(' ', start);
    entries_.push_back({Signature(std::string_view(text_).substr(start, end - start)),
                        static_cast<uint32_t>(start)});
  }
}

void Traits::Add(std::string_view key, int64_t number) {
  Add(std::string(key).append("=").append(fmt::format_int(number).c_str()));
}

std::optional<std::string_view> Traits::After(std::string_view word, char next) const {
  const uint32_t signature = Signature(word);
  for (const Entry& entry : entries_) {
    if (entry.signature != signature) continue;
    const std::string_view rest = std::string_view(text_).substr(entry.start);
    if (rest.size() > word.size() && rest[word.size()] == next && rest.starts_with(word))
      return rest.substr(word.size() + 1, rest.find(' ', word.size()) - word.size() - 1);
  }
  return std::nullopt;
}

std::optional<int64_t> Traits::Number(std::string_view key) const {
  const std::optional<std::string_view> text = Value(key);
  if (!text) return std::nullopt;
  int64_t number = 0;
  std::from_chars(text->data(), text->data() + text->size(), number);
  return number;
}

std::vector<std::string_view> Traits::Words() const { return Split(text_, " "); }

Traits Traits::WithIntended() const {
  Traits all = *this;
  for (const std::string_view word : Words()) {
    if (word.starts_with(kIntended)) all.Add(word.substr(kIntended.size()));
  }
  return all;
}

const std::vector<std::string_view>& FlagTraits() {
  static const auto flags = [] {
    std::vector<std::string_view> names = {"hybrid", "asymmetric", "quantized", "broadcast",
                                           "scalar"};
    for (const RecipeKind* kind : kRecipeKinds) {
      for (const RecipeWord& word : kind->words) {
        if (!word.IsFlag()) continue;
        std::erase(names, word.name);
        names.push_back(word.name);
      }
    }
    names.insert(names.end(), {"carry", "reset", "warm", "new_weights", "resize", "unknown",
                               "empty", "partly_empty", "unusual", "invalid"});
    return names;
  }();
  return flags;
}

Traits TraitsOf(const Case& test) { return Describer(test).Describe(); }

Traits TraitsOf(const Recipe& recipe) {
  if (IsGraph(recipe)) return TraitsOfGraph(recipe);
  Traits traits(OperatorOf(recipe.mode).name);
  if (!recipe.invalid.empty()) {
    traits.is_unknown = [](std::string_view) { return true; };  // a defect may change anything
    return traits;
  }
  const bool resizes = std::ranges::count(recipe.calls, CallKind::kResize) > 0;
  traits.is_unknown = resizes ? NeedsResizedTensors : NeedsTensors;
  AddModeTraits(recipe.mode, traits);
  AddOptionTraits(recipe, traits);
  ForKindOf(recipe.mode, AddElementwiseSizes, AddElementwiseSizes, AddDenseSizes, AddLayerSizes)(
      recipe, traits);
  traits.Add("calls", std::ssize(recipe.calls));
  for (const std::string& label : RecipeLabels(recipe)) traits.Add(label);
  return traits;
}

Traits WholeTraitsOf(const Recipe& recipe) {
  return IsGraph(recipe) ? TraitsOf(recipe) : TraitsOf(RecipeCase(recipe));
}

std::optional<int> GraphModeIn(const Traits& traits) {
  for (int mode = kModeCount; mode < kAllModeCount && traits.Has(kGraphTrait); ++mode) {
    const Recipe recipe = RecipeOfMode(mode);
    if (traits.Has(CellName(recipe)) && traits.Has(Info(recipe.mode).name)) return mode;
  }
  return std::nullopt;
}

}  // namespace lockstep
