// Notes what an instrumented port does. Its compiler calls trace_hooks.cc, which calls this.
#pragma once

#include <atomic>
#include <cstdint>

#include "conformance/targets/protocol/message.h"

namespace lockstep {

// A port's own threads may race here, which can lose an entry but never leaves the arrays.
class Tracer {
 public:
  // Whose code runs. All zeros is a tracer's start, so that it takes no room in a worker's file.
  enum class Phase : uint8_t { kLoading, kFirstPass, kSecondPass, kOff };
  // Sets the phase for one call into the port.
  struct Scope;

  void Block(const void* address) {
    if (Site* const site = Find(address)) site->TurnsIn(phase) = 1;
  }

  // The turn of this comparison, or -1 if it is not to be kept. A dispatch decides only once, and
  // the later turns of a loop tell nothing new.
  int Turn(const void* address) {
    Site* const site = Find(address);
    if (!site) return -1;
    site->compares = true;
    uint8_t& turns = site->TurnsIn(phase);
    return turns < kTurns && ++turns > 0 && phase == Phase::kFirstPass ? turns - 1 : -1;
  }
  // `option` counts the cases of a switch.
  void Compare(const void* address, int turn, int64_t left, int64_t right, int option = 0);

  // Adds what it has noted, if anything, and forgets it.
  void Report(wire::MessageWriter& response);

  Phase phase = Phase::kLoading;

 private:
  static constexpr int kTurns = 3;
  static constexpr uint32_t kSites = 1 << 16, kMostUsed = kSites / 2;

  struct Site {
    uint8_t& TurnsIn(Phase of) { return turns[static_cast<int>(of)]; }

    const void* address;
    uint8_t turns[4];
    bool compares;
  };
  struct Entry {
    Site* site;
    int32_t turn, left, right;
  };

  // Null once the table is full.
  Site* Find(const void* address) {
    if (phase == Phase::kOff) return nullptr;
    for (auto at = reinterpret_cast<uintptr_t>(address);; ++at) {
      Site& site = sites_[at % kSites];
      if (site.address == address) return &site;
      if (!site.address) return Claim(site, address);
    }
  }
  Site* Claim(Site& site, const void* address);

  Site sites_[kSites] = {};
  Site* used_[kMostUsed] = {};
  Entry entries_[kMostUsed] = {};
  std::atomic<uint32_t> used_count_ = 0, entry_count_ = 0;
};

extern constinit Tracer tracer;

struct Tracer::Scope {
  explicit Scope(Phase phase) { tracer.phase = phase; }
  Scope(const Scope&) = delete;
  ~Scope() { tracer.phase = Phase::kOff; }
};

}  // namespace lockstep
