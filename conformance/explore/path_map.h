// Which cases of one mode took which code paths. The order in which they are added does not matter.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "conformance/explore/size_law.h"
#include "conformance/judge/verdict.h"
#include "conformance/targets/protocol/code_trace.h"

namespace lockstep {

inline bool TellsPath(const Verdict& verdict) { return verdict.trace || !verdict.paths.empty(); }

// A case that ran on one target.
struct Visit {
  Recipe recipe;
  std::array<int, kMaxKernelSizes> sizes;
  int64_t work;
  uint64_t hash;
  bool is_empty;
  std::shared_ptr<const CodeTrace> trace;
};

struct Example {
  double rank;
  std::shared_ptr<const Visit> visit;
  size_t comparison = 0;  // in its trace, if the path is an outcome
};

// What cases can take: a label, a block of code, or one outcome of a comparison.
struct PathKey {
  enum class Kind : uint8_t { kLabel, kBlock, kLess, kEqual, kGreater };

  static PathKey Of(size_t target, const Compared& compared);
  bool is_outcome() const { return kind >= Kind::kLess; }
  PathKey With(Kind other) const { return {target, other, id}; }
  auto operator<=>(const PathKey&) const = default;

  size_t target = 0;
  Kind kind = Kind::kLabel;
  uint64_t id = 0;  // a label's hash, a place, or a place and a turn
};

struct PathKeyHash {
  size_t operator()(const PathKey& key) const {
    return (key.id * 8 + static_cast<size_t>(key.kind)) * 31 + key.target;
  }
};

struct Path {
  int64_t cases = 0, failures = 0;
  std::vector<Example> examples;  // a few by chance, and rather the cheap ones
};

class PathMap {
 public:
  // Returns the paths that the case took, on any target.
  std::vector<PathKey> Add(const Recipe& recipe, std::span<const Verdict> verdicts);

  // Of the comparison that this is an outcome of.
  const std::vector<SizeLaw>& LawsOf(PathKey outcome);

  const std::unordered_map<PathKey, Path, PathKeyHash>& paths() const { return paths_; }
  const Path& all() const { return all_; }  // the cases that told a path

 private:
  struct Comparison {
    std::vector<Example> samples;  // rather the large ones, which show more of a law
    std::vector<SizeLaw> laws;
    bool has_changed = false;
  };

  Path all_;
  std::unordered_map<PathKey, Path, PathKeyHash> paths_;
  std::unordered_map<PathKey, Comparison, PathKeyHash> comparisons_;  // by their kEqual
};

ComparedSizes SizesCompared(const Visit& visit, size_t comparison);

}  // namespace lockstep
