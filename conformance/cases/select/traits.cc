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
#include "models/recipe/word_table.h"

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

class Describer {
 public:
  explicit Describer(const Case& test) : test_(test), model_(test.model) {}

  Traits Describe() && {
    traits_.Add(Info(model_.op).name);
    const std::optional<Mode> mode = ModeOf(model_);
    if (mode) {
      traits_.Add(Info(*mode).name);
      Flag("hybrid", IsHybrid(*mode));
      Flag("asymmetric", IsAsymmetric(*mode));
      Flag("quantized", IsQuantized(*mode));
    }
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
  void Number(std::string_view key, int64_t value) {
    traits_.Add(std::string(key).append("=").append(fmt::format_int(value).c_str()));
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
    const Recipe options = OptionsOf(test_);
    for (const RecipeWord& word : RecipeWords()) {
      Flag(word.name, word.IsFlag() && !word.IsDefault(options));
      if (word.kind == WordKind::kSetting && word.Fits(options)) traits_.Add(word.Text(options));
    }
    const Decoded decoded = Decode(largest_, std::vector<void*>(model_.tensors.size()));
    switch (FamilyOf(decoded.op.mode)) {
      case Family::kAdd:
        return DescribeAdd(decoded.op);
      case Family::kRnn:
      case Family::kLstm:
        return DescribeSequence(decoded.op);
    }
  }

  // Also finds the model as it is in the call with the most bytes, which sizes are taken from.
  void DescribeCalls() {
    Model model = model_;
    for (Tensor& tensor : model.tensors) {
      if (tensor.data) tensor.data = Bytes();
    }
    bool carry = false, reset = false, warm = false, weights = false, resize = false;
    bool broadcast = false;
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
      broadcast |= model.op == Op::kAdd && model.Input(0)->shape != model.Input(1)->shape;
      SizeOutputs(model);
      int64_t bytes = 0;
      for (const Tensor& tensor : model.tensors) bytes += static_cast<int64_t>(ByteCount(tensor));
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
    Number("calls", std::ssize(test_.calls));
    Number("rank", std::ssize(output));
    Number("elements", ElementCount(output));
    Number("bytes", most_bytes);
    Number("footprint", Footprint(test_));
  }

  void DescribeAdd(const lockstep_op& op) {
    const auto& [a, b, y] = op.add;
    Flag("scalar", a.rank == 0 || b.rank == 0);
    const bool a_is_constant = model_.Input(0)->data.has_value();
    if (a_is_constant != model_.Input(1)->data.has_value()) {
      const lockstep_tensor &constant = a_is_constant ? a : b, &fed = a_is_constant ? b : a;
      Number("const_rank", constant.rank);
      Number("const_rows", constant.rank > 0 && constant.rank == y.rank ? constant.shape[0] : 1);
      Number("fed_rank", fed.rank);
    }
    int64_t block = 1;
    for (int back = 1; back <= y.rank; ++back) {
      const auto size = [&](const lockstep_tensor& of) {
        return back > of.rank ? 1 : of.shape[of.rank - back];
      };
      if (size(a) != size(b)) {
        if (model_.Input(size(a) == 1 ? 0 : 1)->data) Number("const_block", block);
        break;
      }
      block *= size(a);
    }
    if (op.mode == LOCKSTEP_ADD_INT16_SHIFT) {
      Number("shift", std::lround(std::log2(double{y.scale} / std::min(a.scale, b.scale))));
    }
  }

  // Of two directions the larger size counts, so that a limit in a scope holds for both.
  void DescribeSequence(const lockstep_op& op) {
    const lockstep_op &first = PartsOf(op).front(), &last = PartsOf(op).back();
    Number("b", first.sequence.batch);
    Number("t", first.sequence.steps);
    Number("i", first.sequence.inputs);
    Number("c", std::max(first.sequence.cells, last.sequence.cells));
    Number("o", std::max(first.sequence.outputs, last.sequence.outputs));
    if (first.direction.aux.present) Number("aux_i", first.direction.aux.shape[2]);
    if (!IsQuantized(op.mode)) return;
    const auto codes = [&](std::string_view key, float clip, float scale) {
      if (clip > 0) Number(key, static_cast<int64_t>(std::min(clip / scale, 0x1p30f)));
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
    for (const RecipeWord& word : RecipeWords()) {
      if (word.IsFlag()) names.push_back(word.name);
    }
    names.insert(names.end(), {"carry", "reset", "warm", "new_weights", "resize", "unknown",
                               "empty", "unusual", "invalid"});
    return names;
  }();
  return flags;
}

Traits TraitsOf(const Case& test) { return Describer(test).Describe(); }

}  // namespace lockstep
