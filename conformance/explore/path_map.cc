#include "conformance/explore/path_map.h"

#include <algorithm>
#include <cmath>

#include "models/recipe/recipe_sizes.h"

namespace lockstep {
namespace {

constexpr size_t kExamples = 4, kExamplesOfAll = 64, kSamples = 12;

// Keeps those of the lowest ranks, and says whether this is one.
bool Keep(std::vector<Example>& kept, size_t most, double rank,
          const std::shared_ptr<const Visit>& visit, size_t comparison = 0) {
  if (kept.size() == most && rank >= kept.back().rank) return false;
  kept.insert(std::ranges::upper_bound(kept, rank, {}, &Example::rank), {rank, visit, comparison});
  kept.resize(std::min(kept.size(), most));
  return true;
}

}  // namespace

PathKey PathKey::Of(size_t target, const Compared& compared) {
  const auto& [place, turn, left, right] = compared;
  return {target,
          left < right    ? Kind::kLess
          : left == right ? Kind::kEqual
                          : Kind::kGreater,
          uint64_t{place} << 16 | turn};
}

ComparedSizes SizesCompared(const Visit& visit, size_t comparison) {
  const Compared& compared = visit.trace->comparisons[comparison];
  return {visit.sizes, compared.left, compared.right};
}

std::vector<PathKey> PathMap::Add(const Recipe& recipe, std::span<const Verdict> verdicts) {
  using enum PathKey::Kind;
  const auto sizes = SizeValuesOf(recipe);
  const Visit common = {
      recipe, sizes, Work(recipe), std::hash<std::string>()(RecipeText(recipe)),
      std::ranges::count(std::span(sizes).first(KernelSizesOf(recipe.mode).size()), 0) > 0};
  const double chance = Random(common.hash).Uniform(0.02, 1);
  const double root = std::sqrt(static_cast<double>(common.work + 1000));
  // An empty case's variations would be empty too.
  const double rank = chance * root * (common.is_empty ? 1e6 : 1);
  // Its sizes are not those of all its calls.
  const bool resizes = std::ranges::count(recipe.calls, CallKind::kResize) > 0;

  std::vector<PathKey> taken;
  for (size_t target = 0; target < verdicts.size(); ++target) {
    const Verdict& verdict = verdicts[target];
    if (!TellsPath(verdict)) continue;
    const auto visit = std::make_shared<Visit>(common);
    visit->trace = verdict.trace;
    const auto count = [&](Path& path, size_t most, size_t comparison) {
      ++path.cases;
      path.failures += verdict.failure != nullptr;
      Keep(path.examples, most, rank, visit, comparison);
    };
    const auto take = [&](PathKey key, size_t comparison = 0) {
      count(paths_[key], kExamples, comparison);
      taken.push_back(key);
    };
    if (taken.empty()) count(all_, kExamplesOfAll, 0);
    for (const std::string& label : verdict.paths)
      take({target, kLabel, Random(0).Fork(label).Next()});
    if (!verdict.trace) continue;
    for (const CodePlace block : verdict.trace->blocks) take({target, kBlock, block});
    for (size_t index = 0; index < verdict.trace->comparisons.size(); ++index) {
      const PathKey outcome = PathKey::Of(target, verdict.trace->comparisons[index]);
      take(outcome, index);
      if (resizes) continue;
      Comparison& comparison = comparisons_[outcome.With(kEqual)];
      comparison.has_changed |=
          Keep(comparison.samples, kSamples, chance / std::sqrt(root), visit, index);
    }
  }
  return taken;
}

const std::vector<SizeLaw>& PathMap::LawsOf(PathKey outcome) {
  auto& [samples, laws, has_changed] = comparisons_[outcome.With(PathKey::Kind::kEqual)];
  if (!std::exchange(has_changed, false)) return laws;
  std::vector<ComparedSizes> cases;
  for (const Example& sample : samples)
    cases.push_back(SizesCompared(*sample.visit, sample.comparison));
  return laws = SizeLaw::In(cases, KernelSizesOf(samples[0].visit->recipe.mode).size());
}

}  // namespace lockstep
