#include "fuzz/campaign/steering.h"

#include <algorithm>

#include "models/recipe/generator.h"
#include "models/recipe/kind.h"

namespace lockstep::fuzz {
namespace {

constexpr int kCandidates = 3;
constexpr int kInvalidOneIn = 60, kStyledOneIn = 12;
constexpr int kEnlargedOneIn = 3000;  // each takes as long as hundreds of others

// More arithmetic and more options leave more to go wrong.
double ModeWeight(int number) {
  if (number >= kModeCount) return IsHybrid(RecipeOfMode(number).mode) ? 1 : 3;
  const Mode mode = kModes[number].mode;
  if (mode == LOCKSTEP_LSTM_INT8) return 6;
  if (mode == LOCKSTEP_LSTM_FLOAT) return 3;
  return IsQuantized(mode) || mode == LOCKSTEP_ADD_FLOAT32 || mode == LOCKSTEP_RNN_FLOAT ? 2 : 1;
}

}  // namespace

Steering::Steering(uint64_t seed, int64_t block, bool with_graphs)
    : random_(Random(seed).Fork("fuzz").Fork(block)),
      focuses_(block % 2 == 1),
      with_graphs_(with_graphs),
      records_(size_t{kAllModeCount} * kChoices) {}

Recipe Steering::Next() {
  last_ = Proposal();
  if (explorer_ && random_.OneIn(3)) {
    if (queue_.empty()) FollowPaths();
    if (!queue_.empty()) {
      last_ = std::move(queue_.back());
      queue_.pop_back();
      return last_.recipe;
    }
  }
  const int64_t budget = DrawBudget();
  const bool mutates = !situations_.empty() && random_.OneIn(3);
  const Recipe* const parent = mutates ? &RareExample() : nullptr;
  const Recipe plain = RecipeOfMode(parent ? parent->mode : DrawMode());
  const Chooser choose = Chooser::From(random_);
  Recipe best;
  double best_novelty = -1;
  for (int drawn = 0; drawn < kCandidates; ++drawn) {
    Recipe candidate =
        parent ? Mutated(*parent, choose, budget)
               : RandomRecipe(choose, plain, budget * (IsGraph(plain) ? kWorkOfGraph : 1));
    if (const double novelty = Novelty(candidate); novelty > best_novelty) {
      best = std::move(candidate);
      best_novelty = novelty;
    }
  }
  if (with_graphs_ && random_.OneIn(kStyledOneIn))
    best.file_style = static_cast<FileStyle>(random_.Between(1, std::size(kFileStyleNames) - 1));
  if (IsGraph(best)) return best;
  if (random_.OneIn(kEnlargedOneIn)) return Enlarged(std::move(best), choose);
  return random_.OneIn(kInvalidOneIn) ? WithRandomDefect(std::move(best), choose) : best;
}

void Steering::FollowPaths() {
  constexpr size_t kAtOnce = 4;
  const int64_t large = 50 * kDefaultWork;
  queue_ = explorer_->NewOutcomes(kAtOnce, large);
  std::ranges::move(explorer_->Variations(kAtOnce, DrawBudget() + large / 10),
                    std::back_inserter(queue_));
  if (!random_.OneIn(3)) return;
  const int number = random_.Between(0, random_.Between(0, kRealSizes - 1));
  if (std::optional<Proposal> probe = explorer_->Probe(number, large)) queue_.push_back(*probe);
}

void Steering::NotePaths(const Recipe& recipe, std::span<const Verdict> verdicts) {
  if (!focuses_ || !IsExplored(recipe) || std::ranges::none_of(verdicts, TellsPath) ||
      ModeNumber(recipe) != ModeNumber(served_.at(0)))
    return;
  if (!explorer_) explorer_.emplace(random_.Fork("paths"), [](const Recipe&) { return true; });
  last_.recipe = recipe;
  explorer_->Note(last_, verdicts);
}

void Steering::Note(const Recipe& recipe, Service service, const Traits& traits,
                    std::span<const Verdict> verdicts) {
  if (!recipe.invalid.empty()) return;
  const int mode = ModeNumber(recipe);
  ++(service == Service::kUnserved ? missed_by_mode_ : served_by_mode_)[mode];
  pairs_.Add(recipe);
  for (const int choice : ChoicesOf(recipe)) {
    Record& record = records_[mode * kChoices + choice];
    record.served |= service == Service::kServed;
    record.failed |= service != Service::kServed;
  }
  if (service != Service::kServed) return;
  auto& indices = situation_indices_[mode];
  for (const std::string_view word : traits.Words()) {
    if (!IsSituation(word)) continue;
    auto known = indices.find(word);
    if (known == indices.end()) {
      known = indices.emplace(word, situations_.size()).first;
      situations_.emplace_back();
    }
    Situation& situation = situations_[known->second];
    situation = {situation.cases + 1, served_.size()};
  }
  served_.push_back(recipe);
  NotePaths(recipe, verdicts);
}

// A mode that has never been served fades away.
int Steering::DrawMode() {
  if (focuses_ && !served_.empty()) return ModeNumber(served_[0]);
  std::vector<double> sums(with_graphs_ ? kAllModeCount : kModeCount);
  double sum = 0;
  for (int mode = 0; mode < std::ssize(sums); ++mode) {
    const double doubt = served_by_mode_[mode] > 0 ? 1 : 1 + missed_by_mode_[mode];
    sums[mode] = sum += ModeWeight(mode) / (doubt * doubt);
  }
  return static_cast<int>(std::ranges::lower_bound(sums, random_.Uniform(0, sum)) - sums.begin());
}

// Most cases are small, since they are quick. The largest reach widths of 1,024 and 2^17 elements.
int64_t Steering::DrawBudget() {
  if (random_.OneIn(2000)) return 250 * kDefaultWork;
  if (random_.OneIn(100)) return 100 * kDefaultWork;
  return random_.OneIn(10) ? 10 * kDefaultWork : kDefaultWork;
}

// The latest case in a situation that few have reached.
const Recipe& Steering::RareExample() {
  Situation rarest = random_.Pick(situations_);
  for (int drawn = 0; drawn < 16; ++drawn) {
    const Situation other = random_.Pick(situations_);
    if (other.cases < rarest.cases) rarest = other;
  }
  return served_[rarest.example];
}

double Steering::Novelty(const Recipe& recipe) const {
  const int mode = ModeNumber(recipe);
  double novelty = pairs_.Novelty(recipe);
  // A choice that has only led to refusals and crashes would otherwise stay new for ever.
  for (const int choice : ChoicesOf(recipe)) {
    const Record& record = records_[mode * kChoices + choice];
    if (record.failed && !record.served) novelty /= 4;
  }
  return novelty;
}

}  // namespace lockstep::fuzz
