#include "conformance/run/shrink/shrink_recipe.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "conformance/run/shrink/simplifications.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

constexpr int kSeeds = 16;  // tried before an option counts as needed
constexpr int kSeedsForSizes = 6;
constexpr int kMaxRounds = 6;

// Every size up to 9, then each power of two and its neighbours.
int NextSize(int size) {
  const auto bits = static_cast<unsigned>(size);
  if (size < 9 || std::has_single_bit(bits) || std::has_single_bit(bits + 1)) return size + 1;
  return static_cast<int>(std::bit_ceil(bits)) - 1;
}

class RecipeShrinker {
 public:
  RecipeShrinker(Search& search, const Recipe& recipe, const Failure& failure)
      : search_(search), best_{recipe, failure} {}

  Shrunk Run() && {
    Apply(LeapEdits(), 0);
    Apply({[](Recipe& recipe) { recipe.seed = 0; }}, 0);
    Simplify(0);
    best_.recurrence =
        IsNumeric(best_.failure.kind) ? SimplifyWithOtherSeeds() : Recurrence::kAlways;
    if (!search_.tried_all()) best_.recurrence = Recurrence::kUnknown;
    return std::move(best_);
  }

 private:
  // Takes the candidate if it fails with its own seed, or with one of the first `seeds`.
  bool Accept(Recipe candidate, int seeds) {
    if (!HasOperandB(candidate)) candidate.binary.b = {}, candidate.binary.skip_b = 0;
    candidate = WithoutMisfits(std::move(candidate));
    if (candidate == best_.recipe || !RecipeProblem(candidate).empty()) return false;
    for (int seed = 0; seed <= seeds; candidate.seed = seed++) {
      if (const MaybeFailure failure = search_.Try(candidate)) {
        best_.recipe = std::move(candidate);
        best_.failure = *failure;
        return true;
      }
    }
    return false;
  }

  // To edits, an operand that is used twice is two equal operands.
  Recipe Editable() const {
    Recipe recipe = best_.recipe;
    if (recipe.binary.same) recipe.binary.b = recipe.binary.a;
    return recipe;
  }

  void Apply(const std::vector<Edit>& edits, int seeds) {
    for (const Edit& edit : edits) {
      Recipe candidate = Editable();
      edit(candidate);
      Accept(std::move(candidate), seeds);
    }
  }

  // From below, because a small case that passes costs little, and a crash costs a new worker.
  void ShrinkSize(const SizeGroup& group, int seeds) {
    Recipe candidate = Editable();
    const std::vector<int*> sizes = group(candidate);
    if (sizes.empty()) return;
    const auto accept = [&](int size) {
      for (int* target : sizes) *target = size;
      return Accept(candidate, seeds);
    };
    int passing = 0, failing = *sizes[0];
    if (failing == 0) accept(1);
    for (int size = 1; size < failing; size = NextSize(size)) {
      (accept(size) ? failing : passing) = size;
    }
    while (failing - passing > 1) {
      const int size = (passing + failing) / 2;
      (accept(size) ? failing : passing) = size;
    }
  }

  void DropOptions(int seeds) {
    Apply(OptionEdits(best_.recipe), seeds);
    Apply(CallEdits(best_.recipe), seeds);
    Apply(KindOf(best_.recipe).shape_edits(best_.recipe), seeds);
  }

  void Simplify(int seeds) {
    for (int round = 0; round < kMaxRounds; ++round) {
      const Recipe before = best_.recipe;
      DropOptions(seeds);
      for (const SizeGroup& group : KindOf(best_.recipe).size_groups()) {
        ShrinkSize(group, std::min(seeds, kSeedsForSizes));
      }
      Apply(ValueEdits(), seeds);
      if (best_.recipe == before) break;
    }
  }

  // How many of the first seeds fail. The recipe takes the first of them.
  int CountFailingSeeds() {
    int count = 0;
    bool taken = false;
    best_.off_by_one = IsOffByOne(best_.failure, best_.recipe.mode);
    Recipe candidate = best_.recipe;
    for (candidate.seed = 0; candidate.seed < kSeeds; ++candidate.seed) {
      const MaybeFailure failure = search_.TryLoosely(candidate);
      if (!failure) continue;
      best_.off_by_one &= IsOffByOne(*failure, candidate.mode);
      ++count;
      if (search_.IsSame(failure) && !std::exchange(taken, true))
        best_.recipe = candidate, best_.failure = *failure;
    }
    return count;
  }

  // Where one pair of operands in thousands goes wrong, no seed brings it to the front.
  void CutToTheWrongElement() {
    if (!IsElementwise(best_.recipe.mode) || best_.failure.element < 0) return;
    for (int size = 1; size <= 64; size *= 2) {
      const Recipe cut = CutAround(best_.recipe, best_.failure.element, size);
      if (Work(cut) >= Work(best_.recipe)) return;
      if (Accept(cut, 0)) return Simplify(0);
    }
  }

  // Other options and sizes mean other values, so one seed can pass by chance.
  Recurrence SimplifyWithOtherSeeds() {
    DropOptions(kSeeds);
    // Smaller sizes will make the failure rarer, and so say less about the options.
    const bool often = CountFailingSeeds() >= kSeeds * 3 / 8;
    Simplify(kSeeds);
    Apply(OtherPatternEdits(), 0);
    CutToTheWrongElement();
    const bool always = CountFailingSeeds() >= kSeeds - 1;
    // Patterns are different ways to the same values, so one bug could seem to need each of them.
    const Recipe& recipe = best_.recipe;
    const bool plain =
        recipe.values == ValuePattern::kUniform && recipe.weights == WeightPattern::kRandom &&
        recipe.scales == ScalePattern::kTypical && recipe.zeros == ZeroPattern::kTypical;
    if (always) return plain ? Recurrence::kAlways : Recurrence::kOften;
    return often && !best_.off_by_one ? Recurrence::kOften : Recurrence::kRarely;
  }

  Search& search_;
  Shrunk best_;
};

}  // namespace

std::optional<Shrunk> Shrink(Replayer& replayer, const Recipe& recipe, const Failure& failure,
                             const ShrinkOptions& options) {
  Search quick(replayer, failure, recipe.mode,
               {.effort = options.effort,
                .stop = options.stop,
                .elsewhere = options.elsewhere,
                .may_be_same_bug = options.may_be_same_bug});
  Shrunk shrunk = RecipeShrinker(quick, recipe, failure).Run();
  if (options.is_known && options.is_known(shrunk)) return shrunk;
  if (const MaybeFailure again = replayer.Try(shrunk.recipe, /*confirm=*/true);
      quick.IsSame(again)) {
    shrunk.failure = *again;
    return shrunk;
  }

  // A case has spoiled the worker, so none of its answers can be trusted.
  replayer.Forget();
  const MaybeFailure original = replayer.Try(recipe, /*confirm=*/true);
  if (!original) return std::nullopt;
  Search careful(replayer, *original, recipe.mode,
                 {.budget = 600,
                  .effort = options.effort,
                  .confirm = true,
                  .stop = options.stop,
                  .elsewhere = options.elsewhere,
                  .may_be_same_bug = options.may_be_same_bug});
  return RecipeShrinker(careful, recipe, *original).Run();
}

}  // namespace lockstep
