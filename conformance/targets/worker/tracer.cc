#include "conformance/targets/worker/tracer.h"

#include <algorithm>
#include <utility>

#include "conformance/targets/worker/code_map.h"

namespace lockstep {

constinit Tracer tracer;

Tracer::Site* Tracer::Claim(Site& site, const void* address) {
  const uint32_t index = used_count_ < kMostUsed ? used_count_++ : kMostUsed;
  if (index >= kMostUsed) return nullptr;
  site.address = address;
  return used_[index] = &site;
}

// No size needs more than 32 bits, and addresses differ from run to run.
void Tracer::Compare(const void* address, int turn, int64_t left, int64_t right, int option) {
  if (!std::in_range<int32_t>(left) || !std::in_range<int32_t>(right)) return;
  Site* const site = Find(address);
  if (const uint32_t index = site ? entry_count_++ : kMostUsed; index < kMostUsed) {
    entries_[index] = {site, option * kTurns + turn, static_cast<int32_t>(left),
                       static_cast<int32_t>(right)};
  }
}

void Tracer::Report(wire::MessageWriter& response) {
  if (used_count_ == 0) return;
  const auto in_both_passes = [](Site* site) {
    return site->TurnsIn(Phase::kFirstPass) > 0 && site->TurnsIn(Phase::kSecondPass) > 0;
  };
  std::vector<Compared> comparisons;
  for (const auto& [site, turn, left, right] :
       std::span(entries_, std::min(entry_count_.exchange(0), kMostUsed))) {
    if (in_both_passes(site))
      comparisons.push_back({PlaceOf(site->address), static_cast<uint32_t>(turn), left, right});
  }
  std::vector<CodePlace> blocks, others;
  for (Site* site : std::span(used_, std::min(used_count_.exchange(0), kMostUsed))) {
    if (!site->compares && site->address)
      (in_both_passes(site) ? blocks : others).push_back(PlaceOf(site->address));
    *site = {};
  }
  const auto in_both = static_cast<int32_t>(blocks.size());
  blocks.insert(blocks.end(), others.begin(), others.end());
  response.Add({.kind = wire::Kind::Blocks, .number = in_both, .bytes = wire::ViewOf(blocks)});
  response.Add({.kind = wire::Kind::Comparisons, .bytes = wire::ViewOf(comparisons)});
}

}  // namespace lockstep
