#include "conformance/run/shrink/simplifications.h"

#include <algorithm>
#include <bit>

#include "models/ops/infer.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

template <auto... members>
void Reset(Recipe& recipe) {
  const Recipe defaults(recipe.mode);
  ((At(recipe, members) = At(defaults, members)), ...);
}

void SmallestSizes(Recipe& recipe) { KindOf(recipe).take_smallest_sizes(recipe); }

void NoOptions(Recipe& recipe) {
  for (const Edit& edit : OptionEdits(recipe)) edit(recipe);
  Reset<&Recipe::calls, &Recipe::activation>(recipe);
}

void PlainValues(Recipe& recipe) {
  Reset<&Recipe::values, &Recipe::weights, &Recipe::scales, &Recipe::zeros, &BinaryWords::skip_a,
        &BinaryWords::skip_b, &Recipe::seed>(recipe);
}

void AllKnown(Recipe& recipe) {
  for (Dimensions* shape : {&recipe.binary.a, &recipe.binary.b, &recipe.dense.rows})
    *shape = Known(SizesOf(*shape));
  recipe.layer.batch.unknown = recipe.layer.steps.unknown = false;
}

template <typename Pattern>
void AppendEarlier(Pattern Recipe::* member, size_t count, std::vector<Edit>& edits) {
  for (size_t index = 1; index < count; ++index) {
    edits.push_back([member, pattern = static_cast<Pattern>(index)](Recipe& recipe) {
      Recipe changed = recipe;
      changed.*member = std::min(recipe.*member, pattern);
      // These two would bring a bug of their own.
      const bool new_kind =
          changed.values != recipe.values &&
          (changed.values == ValuePattern::kNonFinite || changed.values == ValuePattern::kMinus128);
      if (!new_kind && Fits(changed.values, recipe.mode) && Fits(changed.scales, recipe.mode)) {
        recipe = changed;
      }
    });
  }
}

}  // namespace

std::vector<Edit> LeapEdits() {
  const auto all = [](std::vector<Edit> edits) -> Edit {
    return [edits = std::move(edits)](Recipe& recipe) {
      for (const Edit& edit : edits) edit(recipe);
    };
  };
  return {all({NoOptions, SmallestSizes, PlainValues}), all({NoOptions, PlainValues}),
          all({SmallestSizes, PlainValues}), NoOptions, PlainValues};
}

// Later words may need earlier ones, so they go first.
std::vector<Edit> OptionEdits(const Recipe& of) {
  std::vector<Edit> edits = {AllKnown, [](Recipe& recipe) { recipe.layer.batch.unknown = false; }};
  for (const RecipeWord& word : KindOf(of).words) {
    if (!word.IsFlag() && word.kind != WordKind::kSetting) continue;
    edits.emplace(edits.begin() + 2, std::bind_front(&RecipeWord::Reset, &word));
  }
  // A broken calling convention shows under every host but the plain one.
  edits.emplace_back([](Recipe& recipe) { recipe.host = std::min(recipe.host, Host::kStrict); });
  // So that a bug in every activation is always shown with the same one.
  edits.emplace_back([](Recipe& recipe) {
    if (recipe.activation != Recipe(recipe.mode).activation)
      recipe.activation = std::min(recipe.activation, LOCKSTEP_RELU);
  });
  return edits;
}

std::vector<Edit> CallEdits(const Recipe& recipe) {
  std::vector<Edit> edits = {Reset<&Recipe::calls>};
  constexpr size_t kOneByOne = 16;
  // A long list loses ever smaller parts of its end, and then of its start.
  for (size_t part = std::bit_floor(recipe.calls.size());
       recipe.calls.size() > kOneByOne && part > 0; part /= 2) {
    for (const bool at_end : {true, false}) {
      edits.emplace_back([=](Recipe& edited) {
        std::vector<CallKind>& calls = edited.calls;
        const auto first = at_end ? calls.end() - std::min(part, calls.size()) : calls.begin();
        if (part < calls.size()) calls.erase(first, first + part);
      });
    }
  }
  if (recipe.calls.size() > 4 * kOneByOne) return edits;
  for (size_t call = recipe.calls.size(); call-- > 0;) {
    edits.emplace_back([call](Recipe& edited) {
      if (call < edited.calls.size()) edited.calls.erase(edited.calls.begin() + call);
    });
  }
  for (size_t call = 0; call < recipe.calls.size(); ++call) {
    edits.emplace_back([call](Recipe& edited) {
      if (call < edited.calls.size()) edited.calls[call] = CallKind::kRun;
    });
  }
  return edits;
}

std::vector<Edit> ValueEdits() {
  return {Reset<&BinaryWords::skip_a, &BinaryWords::skip_b>, Reset<&Recipe::zeros>,
          Reset<&Recipe::scales>, Reset<&Recipe::weights>, Reset<&Recipe::values>};
}

std::vector<Edit> OtherPatternEdits() {
  std::vector<Edit> edits;
  AppendEarlier(&Recipe::values, std::size(kValuePatternNames), edits);
  AppendEarlier(&Recipe::scales, std::size(kScalePatternNames), edits);
  AppendEarlier(&Recipe::zeros, std::size(kZeroPatternNames), edits);
  return edits;
}

Recipe CutAround(Recipe recipe, int64_t element, int size) {
  if (recipe.binary.same) recipe.binary.b = recipe.binary.a;
  const Shape output = BroadcastShapes(SizesOf(recipe.binary.a), SizesOf(recipe.binary.b)).value();
  for (const auto& [shape, skip] : {std::pair{&recipe.binary.a, &recipe.binary.skip_a},
                                    std::pair{&recipe.binary.b, &recipe.binary.skip_b}}) {
    int64_t left = element, stride = 1;
    for (size_t axis = 0; axis < shape->size(); ++axis) {
      const int extent = std::max(output[output.size() - 1 - axis], 1);
      const int own = FromRight(*shape, axis)->size;
      if (own != 1) *skip += static_cast<int>(left % extent * stride);
      left /= extent;
      stride *= own;
    }
  }
  recipe.binary.a = recipe.binary.b = Known({size});
  return recipe;
}

}  // namespace lockstep
