#include "conformance/targets/worker/stack.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cwchar>

#include "base/random.h"

namespace lockstep {
namespace {

size_t DeepestGarbage() {
  static const size_t depth = [] {
    rlimit limit = {};
    getrlimit(RLIMIT_STACK, &limit);
    return static_cast<size_t>(std::min<rlim_t>(1 << 20, limit.rlim_cur / 4));
  }();
  return depth;
}

}  // namespace

[[gnu::noinline]] void FillStack(size_t depth, uint32_t word) {
  auto* const bytes = static_cast<uint8_t*>(alloca(depth));
  std::wmemset(reinterpret_cast<wchar_t*>(bytes), static_cast<wchar_t>(word), depth / sizeof word);
  asm volatile("" : : "r"(bytes) : "memory");
}

// The garbage is NaN as a float, and has no byte of zero. Filling takes time, so few go deep.
Stack::Stack(int32_t seed, int pass) {
  Random random = Random(seed).Fork("stack");
  offset_ = size_t{8} * random.Between(0, 511);
  depth_ = std::min<size_t>(DeepestGarbage(), random.OneIn(128) ? SIZE_MAX
                                              : random.OneIn(8) ? 1 << 16
                                                                : 1 << 12);
  garbage_ = (static_cast<uint32_t>(random.Next()) | 0x7f810101) ^ (pass == 0 ? 0 : 0x805a5a5a);
}

// Pages that are given back read as zeros, and cost nothing until they are used.
void ClearStack() {
  const size_t in_use = std::min<size_t>(80 << 10, DeepestGarbage());  // by all but the deepest
  static const auto page = static_cast<uintptr_t>(getpagesize());
  auto* const kept = static_cast<char*>(__builtin_frame_address(0)) - in_use;
  const size_t size = 2 * DeepestGarbage() / page * page;
  madvise(kept - reinterpret_cast<uintptr_t>(kept) % page - size, size, MADV_DONTNEED);
  FillStack(in_use + page, 0);
}

}  // namespace lockstep
