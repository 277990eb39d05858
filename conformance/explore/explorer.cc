#include "conformance/explore/explorer.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "models/recipe/generator.h"

namespace lockstep {
namespace {

// With this many cases, any two options or patterns have probably met on a path. An outcome that
// leads to other code makes that a path, so it needs only enough to meet the conditions beside it.
constexpr int kEnoughForPath = 200, kEnoughForOutcome = 24;
constexpr int kEnoughFailures = 12;
constexpr int kTriesForOutcome = 4, kDraws = 8;
constexpr size_t kAtOnce = 8;  // of one path, before their results are known
constexpr int kNeighbours = 8;

int DifferenceIn(PathKey outcome) {
  return static_cast<int>(outcome.kind) - static_cast<int>(PathKey::Kind::kEqual);
}

}  // namespace

void Explorer::Note(const Proposal& proposal, std::span<const Verdict> verdicts) {
  const std::vector<PathKey> taken = map_.Add(proposal.recipe, verdicts);
  if (!proposal.aim) return;
  Effort& effort = efforts_[*proposal.aim];
  // A worker that dies tells no path.
  const bool crashed = taken.empty() && verdicts[proposal.aim->target].failure;
  effort.crashes += crashed;
  if (effort.variation && !crashed)
    effort.variation->Note(proposal.turned, std::ranges::count(taken, *proposal.aim) > 0);
}

bool Explorer::IsWanted(const Recipe& recipe, int64_t most_work) const {
  return RecipeProblem(recipe).empty() && Work(recipe) <= most_work && admits_(recipe);
}

std::optional<Proposal> Explorer::Probe(int number, int64_t most_work) {
  if (map_.all().examples.empty()) return std::nullopt;
  // Of a few that fit, the cheapest, since it is the width and the rows that are new.
  std::optional<Proposal> best;
  for (int draw = 0, found = 0; draw < 2 * kDraws && found < 2; ++draw) {
    const Recipe& parent = random_.Pick(map_.all().examples).visit->recipe;
    Recipe recipe = of_probes_.Of(parent, /*sizes_too=*/false, random_).recipe;
    recipe.calls.resize(std::min<size_t>(recipe.calls.size(), 2));
    recipe = WithoutMisfits(WithRealSizes(std::move(recipe), number, random_));
    if (!IsWanted(recipe, most_work)) continue;
    ++found;
    if (!best || Work(recipe) < Work(best->recipe)) best = {std::move(recipe)};
  }
  return best;
}

std::vector<Proposal> Explorer::NewOutcomes(size_t most, int64_t most_work) {
  using enum PathKey::Kind;
  std::set<std::tuple<int, PathKey, PathKey>> open;  // the tries, the aim, and where to start
  for (const auto& [seen, path] : map_.paths()) {
    for (const PathKey aim : {seen.With(kLess), seen.With(kEqual), seen.With(kGreater)}) {
      if (seen.is_outcome() && !map_.paths().contains(aim) && !map_.LawsOf(aim).empty() &&
          efforts_[aim].tries < kTriesForOutcome)
        open.emplace(efforts_[aim].tries, aim, seen);
    }
  }
  std::vector<Proposal> proposals;
  std::set<std::array<int, kMaxKernelSizes>> sizes;  // many comparisons ask for the same
  for (const auto& [tries, aim, seen] : open) {
    for (Effort& effort = efforts_[aim];
         proposals.size() < most && effort.tries < kTriesForOutcome;) {
      ++effort.tries;
      const Example example = random_.Pick(map_.paths().at(seen).examples);
      Recipe recipe = example.visit->recipe;
      random_.Pick(map_.LawsOf(aim))
          .Solve(recipe, SizesCompared(*example.visit, example.comparison), DifferenceIn(aim),
                 random_);
      recipe.seed = random_.Between(0, 999'999'999);
      recipe = WithoutMisfits(std::move(recipe));
      if (!IsWanted(recipe, most_work) || SizeValuesOf(recipe) == example.visit->sizes) continue;
      if (sizes.insert(SizeValuesOf(recipe)).second) proposals.push_back({std::move(recipe), aim});
      break;
    }
  }
  return proposals;
}

// Lower for a path that has had less, and whose cases cost less. Nothing if it has had enough.
std::optional<double> Explorer::Need(PathKey key, const Path& path) {
  const int enough = key.is_outcome() ? kEnoughForOutcome : kEnoughForPath;
  const bool is_common = path.cases >= enough || (!aimed_ && path.cases >= kEnoughForOutcome &&
                                                  5 * path.cases >= map_.all().cases);
  if (is_common || path.examples[0].visit->is_empty ||
      (key.is_outcome() && map_.LawsOf(key).empty()))
    return std::nullopt;
  const Effort& effort = efforts_[key];
  if (effort.tries >= 2 * enough || path.failures + effort.crashes >= kEnoughFailures)
    return std::nullopt;
  const int64_t tried = path.cases + effort.tries / 2;
  const double had = static_cast<double>(tried) / enough;
  return (had + 0.05) * std::sqrt(static_cast<double>(path.examples[0].visit->work + kDefaultWork));
}

// A compiler may evaluate all of `a && b && c` before it branches. Then no case comes nearer to the
// code behind it than another, so the conditions have to be met at once.
void Explorer::SolveNeighbours(PathKey outcome, const Example& example, Recipe& recipe) {
  const std::vector<Compared>& comparisons = example.visit->trace->comparisons;
  const auto solve = [&](size_t index, int difference) {
    const std::vector<SizeLaw>& laws = map_.LawsOf(PathKey::Of(outcome.target, comparisons[index]));
    if (!laws.empty())
      random_.Pick(laws).Solve(recipe, SizesCompared(*example.visit, index), difference, random_);
  };
  // Not those of loops, and those beside it last, since they may set the same size.
  std::vector<size_t> neighbours;
  for (size_t index = 0; index < comparisons.size(); ++index) {
    if (std::ranges::count(comparisons, comparisons[index].place, &Compared::place) == 1)
      neighbours.push_back(index);
  }
  const auto distance = [&](size_t index) {
    return std::abs(static_cast<int>(index - example.comparison));
  };
  std::ranges::sort(neighbours, {},
                    [&](size_t index) { return std::pair(distance(index), index); });
  neighbours.resize(std::min<size_t>(neighbours.size(), random_.Between(2, kNeighbours)));
  for (; !neighbours.empty(); neighbours.pop_back()) {
    if (!random_.OneIn(8)) solve(neighbours.back(), random_.OneIn(4) ? random_.Sign() : 0);
  }
  recipe.calls.resize(1);
  const ComparedSizes own = SizesCompared(*example.visit, example.comparison);
  solve(example.comparison, static_cast<int>(own.left - own.right));
}

std::optional<Proposal> Explorer::Vary(PathKey key, int64_t most_work) {
  Effort& effort = efforts_[key];
  if (!effort.variation) effort.variation = std::make_unique<Variation>();
  ++effort.tries;
  for (int draw = 0; draw < kDraws; ++draw) {
    const Example example = random_.Pick(map_.paths().at(key).examples);
    const bool solves = key.is_outcome() && !random_.OneIn(3);
    auto [recipe, turned] = effort.variation->Of(example.visit->recipe, !solves, random_);
    if (solves) SolveNeighbours(key, example, recipe);
    recipe = WithoutMisfits(std::move(recipe));
    const int64_t usual_work = 3 * example.visit->work + (solves ? 30 : 5) * kDefaultWork;
    if (IsWanted(recipe, std::min(most_work, usual_work)))
      return Proposal{std::move(recipe), key, turned};
  }
  return std::nullopt;
}

std::vector<Proposal> Explorer::Variations(size_t most, int64_t most_work) {
  std::set<std::pair<double, PathKey>> needy;
  for (const auto& [key, path] : map_.paths()) {
    if (const std::optional<double> need = Need(key, path)) needy.emplace(*need, key);
  }
  std::vector<Proposal> proposals;
  // Blocks that always run together are one path.
  std::set<std::tuple<int64_t, uint64_t, uint64_t>> alike;
  for (const auto& [need, key] : needy) {
    if (proposals.size() >= most) break;
    const auto& [cases, failures, examples] = map_.paths().at(key);
    if (!alike.emplace(cases, examples.front().visit->hash, examples.back().visit->hash).second)
      continue;
    for (size_t count = 0; count < std::min(kAtOnce, most); ++count) {
      if (std::optional<Proposal> proposal = Vary(key, most_work))
        proposals.push_back(std::move(*proposal));
    }
  }
  return proposals;
}

}  // namespace lockstep
