// The words of a recipe: one table serves parsing, printing and checking.
#include "models/recipe/recipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "models/base/error.h"
#include "models/base/words.h"
#include "models/ops/infer.h"
#include "models/ops/size_limits.h"
#include "models/recipe/defects.h"
#include "models/recipe/rules.h"
#include "models/recipe/spelling.h"

namespace lockstep {
namespace {

using R = const Recipe&;

struct Condition {
  bool (*holds)(R);
  const char* text;  // completes "NAME needs ..."
};

struct Word {
  std::string_view name;
  Condition condition;
  bool always_written;
  void (*read)(std::string_view text, Recipe&);
  std::string (*text)(R);
  bool (*equal)(R, R);
  void (*copy)(R from, Recipe& to);
};

constexpr bool kAlways = true;

template <auto member>
constexpr Word MakeWord(std::string_view name, Condition condition, bool always_written = false) {
  return {name,
          condition,
          always_written,
          [](std::string_view text, Recipe& r) { spelling::Read(text, r.*member); },
          [](R r) { return spelling::Text(r.*member); },
          [](R left, R right) { return left.*member == right.*member; },
          [](R from, Recipe& to) { to.*member = from.*member; }};
}

constexpr bool IsAdd(R r) { return OpOf(r.mode) == Op::kAdd; }
constexpr bool IsLstm(R r) { return OpOf(r.mode) == Op::kLstm; }
constexpr bool HasOptions(R r) { return IsLstm(r) && r.mode != LOCKSTEP_LSTM_16X8; }
constexpr bool MayBeDiagonal(R r) {
  return IsLstm(r) && !IsQuantized(r.mode) && (r.outputs == 0 || r.outputs == r.cells);
}

bool MayBeConstant(R r) {
  return IsAdd(r) && !r.same && SignatureOf(r.constant == Side::kA ? r.a : r.b).empty();
}

bool MayBeInPlace(R r) {
  if (!IsAdd(r) || r.in_place == r.constant) return false;
  if (!SignatureOf(r.a).empty() || !SignatureOf(r.b).empty()) return false;
  if (r.same) return r.in_place == Side::kA;
  return BroadcastShapes(SizesOf(r.a), SizesOf(r.b)) == SizesOf(r.in_place == Side::kA ? r.a : r.b);
}

bool MaySkip(R r, int count) { return IsAdd(r) && count >= 0 && count <= 1 << 20; }

bool CallsFit(R r) {
  return std::ranges::all_of(r.calls, [&](CallKind call) { return Fits(call, r); });
}

constexpr Condition kAny = {[](R) { return true; }, ""};
constexpr Condition kSequence = {[](R r) { return !IsAdd(r); }, "an RNN or an LSTM"};
constexpr Condition kOptions = {HasOptions, "an LSTM other than 16x8"};

// In canonical order. A word's condition looks only at the words above it.
constexpr Word kWords[] = {
    MakeWord<&Recipe::a>("a", {IsAdd, "ADD"}, kAlways),
    MakeWord<&Recipe::same>("same", {IsAdd, "ADD"}),
    MakeWord<&Recipe::b>("b", {[](R r) { return IsAdd(r) && !r.same; }, "ADD without same"},
                         kAlways),
    MakeWord<&Recipe::constant>("const", {MayBeConstant, "an ADD operand of its own, without ?"}),
    MakeWord<&Recipe::in_place>("in_place",
                                {MayBeInPlace,
                                 "an ADD operand that is not constant, with the output's shape "
                                 "and no ?"}),
    MakeWord<&Recipe::pot_flag>("pot_flag",
                                {[](R r) { return r.mode == LOCKSTEP_ADD_INT16; }, "add int16"}),
    MakeWord<&Recipe::skip_a>("skip_a",
                              {[](R r) { return MaySkip(r, r.skip_a); }, "ADD, and 0 to 1048576"}),
    MakeWord<&Recipe::skip_b>("skip_b", {[](R r) { return MaySkip(r, r.skip_b) && !r.same; },
                                         "ADD without same, and 0 to 1048576"}),
    MakeWord<&Recipe::batch>("b", kSequence, kAlways),
    MakeWord<&Recipe::steps>("t", kSequence, kAlways),
    MakeWord<&Recipe::inputs>("i", kSequence, kAlways),
    MakeWord<&Recipe::cells>("c", kSequence, kAlways),
    MakeWord<&Recipe::outputs>("o", {[](R r) { return HasOptions(r) && r.outputs > 0; },
                                     "an LSTM other than 16x8, and a size of at least 1"}),
    MakeWord<&Recipe::time_major>("time_major", kSequence),
    MakeWord<&Recipe::cifg>("cifg", kOptions),
    MakeWord<&Recipe::peephole>("peephole", kOptions),
    MakeWord<&Recipe::proj_bias>("proj_bias",
                                 {[](R r) { return r.outputs > 0; }, "a projection (o=N)"}),
    MakeWord<&Recipe::layer_norm>("layer_norm", kOptions),
    MakeWord<&Recipe::diagonal>("diagonal",
                                {MayBeDiagonal, "a float or hybrid LSTM with o equal to c"}),
    MakeWord<&Recipe::half_diagonal>(
        "half_diagonal", {[](R r) { return MayBeDiagonal(r) && !r.diagonal; },
                          "a float or hybrid LSTM with o equal to c, without diagonal"}),
    MakeWord<&Recipe::inputs20>("inputs20", {[](R r) { return HasOptions(r) && !r.layer_norm; },
                                             "an LSTM other than 16x8, without layer_norm"}),
    MakeWord<&Recipe::ignored_inputs>(
        "ignored_inputs",
        {[](R r) {
           return HasOptions(r) && ((r.cifg && r.peephole) || (!r.layer_norm && !r.inputs20));
         },
         "an LSTM with cifg and peephole, or with neither layer_norm nor inputs20"}),
    MakeWord<&Recipe::flat_state>("flat_state", kOptions),
    MakeWord<&Recipe::fed_weights>("fed_weights", kSequence),
    MakeWord<&Recipe::activation>(
        "act", {[](R r) { return r.mode != LOCKSTEP_LSTM_16X8; }, "a mode other than 16x8"}),
    MakeWord<&Recipe::cell_clip>("cell_clip", {IsLstm, "an LSTM"}),
    MakeWord<&Recipe::proj_clip>("proj_clip", {IsLstm, "an LSTM"}),
    MakeWord<&Recipe::cell_exponent>("cell_scale",
                                     {[](R r) {
                                        return IsLstm(r) && IsQuantized(r.mode) &&
                                               r.cell_exponent >= -15 && r.cell_exponent <= -9;
                                      },
                                      "an integer LSTM, and a power of two from -15 to -9"}),
    MakeWord<&Recipe::values>("values",
                              {[](R r) { return Fits(r.values, r.mode); }, "another mode"}),
    MakeWord<&Recipe::scales>("scales",
                              {[](R r) { return Fits(r.scales, r.mode); }, "another mode"}),
    MakeWord<&Recipe::zeros>(
        "zeros", {[](R r) { return IsQuantized(r.mode) && TypeSize(Info(r.mode).values) == 1; },
                  "an 8-bit quantized mode"}),
    MakeWord<&Recipe::calls>("calls", {CallsFit,
                                       "a state for reset and warm, fed_weights for weights, and "
                                       "a ? (in t, for a sequence) for resize"}),
    MakeWord<&Recipe::memory>("memory", kAny),
    MakeWord<&Recipe::invalid>("invalid",
                               {DefectFits, "a defect of this mode, listed in docs/recipes.md"}),
    MakeWord<&Recipe::seed>("seed", kAny, kAlways),
};

std::string WordText(const Word& word, R recipe) {
  const std::string value = word.text(recipe);
  return value.empty() ? std::string(word.name) : fmt::format("{}={}", word.name, value);
}

bool IsMisfit(const Word& word, R recipe, R defaults) {
  return !word.equal(recipe, defaults) && !word.condition.holds(recipe);
}

// Two words are called b, so the one that suits the operator comes first.
const Word& FindWord(std::string_view name, R recipe) {
  const Word* found = nullptr;
  std::set<std::string_view> names;
  for (const Word& word : kWords) {
    if (word.name == name && (!found || word.condition.holds(recipe))) found = &word;
    names.insert(word.name);
  }
  if (!found) throw InputError(fmt::format("unknown word; the words are {}", Join(names, ", ")));
  return *found;
}

Mode ReadMode(std::span<const std::string_view> words) {
  const auto op = static_cast<Op>(Choose(words.empty() ? "" : words[0], OpNames()));
  std::vector<std::string_view> names;
  for (const ModeInfo& info : kModes) {
    if (info.op != op) continue;
    if (words.size() > 1 && info.name == words[1]) return info.mode;
    names.push_back(info.name);
  }
  throw InputError(fmt::format("after '{}' comes a mode, one of {}", words[0], Join(names, ", ")));
}

Recipe ReadWords(std::span<const std::string_view> words) {
  Recipe recipe(ReadMode(words));
  std::set<std::string_view> seen;
  for (const std::string_view text : words.subspan(2)) {
    const std::string_view name = text.substr(0, text.find('='));
    try {
      if (!seen.insert(name).second) throw InputError("it is given twice");
      FindWord(name, recipe).read(text.substr(std::min(name.size() + 1, text.size())), recipe);
      if (name == "o" && recipe.outputs == 0) throw InputError("it must be at least 1");
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", text, error.what()));
    }
  }
  if (IsAdd(recipe) && !seen.contains("a")) throw InputError("ADD needs a shape, such as a=2x3");
  if (IsAdd(recipe) && !seen.contains("b") && !recipe.same) recipe.b = recipe.a;
  if (const std::string problem = RecipeProblem(recipe); !problem.empty()) {
    throw InputError(problem);
  }
  return recipe;
}

}  // namespace

Recipe ParseRecipe(std::string_view text) {
  if (text.size() > kMaxRecipeLength) {
    throw InputError(fmt::format("a recipe of {} characters is past the limit of {}", text.size(),
                                 kMaxRecipeLength));
  }
  const std::string folded = Folded(text);
  const std::vector<std::string_view> words = Split(folded, kWhitespace);
  try {
    return ReadWords(words);
  } catch (const InputError& error) {
    throw InputError(fmt::format("recipe '{}': {}", Join(words, " "), error.what()));
  }
}

std::string RecipeText(const Recipe& recipe) {
  const Recipe defaults(recipe.mode);
  std::string text = ModeName(recipe.mode);
  for (const Word& word : kWords) {
    if (word.always_written ? word.condition.holds(recipe) : !word.equal(recipe, defaults)) {
      text += ' ' + WordText(word, recipe);
    }
  }
  return text;
}

bool LooksLikeRecipe(std::string_view text) {
  const std::string folded = Folded(text);
  const std::vector<std::string_view> words = Split(folded, kWhitespace);
  return !words.empty() && std::ranges::count(OpNames(), words[0]) > 0;
}

std::string RecipeProblem(const Recipe& recipe) {
  if (std::string problem = SizeProblem(recipe); !problem.empty()) return problem;
  const Recipe defaults(recipe.mode);
  for (const Word& word : kWords) {
    if (IsMisfit(word, recipe, defaults)) {
      return fmt::format("{} needs {}", WordText(word, recipe), word.condition.text);
    }
  }
  return "";
}

Recipe WithoutMisfits(Recipe recipe) {
  const Recipe defaults(recipe.mode);
  for (const Word& word : kWords) {
    if (word.name == "calls") {
      for (CallKind& call : recipe.calls) call = Fits(call, recipe) ? call : CallKind::kRun;
    }
    if (IsMisfit(word, recipe, defaults)) word.copy(defaults, recipe);
  }
  return recipe;
}

}  // namespace lockstep
