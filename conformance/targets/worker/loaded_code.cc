#include "conformance/targets/worker/loaded_code.h"

#include <fmt/core.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "conformance/targets/protocol/processor.h"

namespace lockstep {
namespace {

constexpr std::string_view kRuntimes[] = {"ld-",        "linux-",   "libc.",  "libm.",
                                          "libmvec.",   "libdl.",   "librt.", "libpthread.",
                                          "libstdc++.", "libgcc_s."};

// Not SHA-256, since a device's worker has no such library, and nobody gains by forging this.
std::string DigestOf(const std::vector<std::string>& paths) try {
  uint64_t digest = 0;
  for (const std::string& path : paths) {
    const MappedFile file(path, kMaxFileBytes);
    digest += std::hash<std::string_view>()(file.text());
  }
  return paths.empty() ? "" : fmt::format("{:016x}", digest);
} catch (const InputError&) {
  return "";
}

}  // namespace

std::string ProgramDigest() { return DigestOf({"/proc/self/exe"}); }

namespace {

std::vector<std::string> Libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* list) {
        const std::string_view path = object->dlpi_name, name = path.substr(path.rfind('/') + 1);
        const auto is_runtime = [&](std::string_view start) { return name.starts_with(start); };
        if (path != name && std::ranges::none_of(kRuntimes, is_runtime))
          static_cast<std::vector<std::string>*>(list)->emplace_back(path);
        return 0;
      },
      &paths);
  return paths;
}

// 0 if the processor has no scalable vectors.
int VectorBits() {
#if defined(__aarch64__)
  return 8 * (std::max(prctl(PR_SVE_GET_VL), 0) & PR_SVE_VL_LEN_MASK);
#elif defined(__riscv)
  unsigned long bytes = 0;
  if (getauxval(AT_HWCAP) & 1 << ('V' - 'A'))
    asm volatile("csrr %0, 0xc22" : "=r"(bytes));  // vlenb
  return static_cast<int>(8 * bytes);
#else
  return 0;
#endif
}

}  // namespace

std::string LibrariesDigest() { return DigestOf(Libraries()); }

Identity VectorsOfLibraries() try {
  for (const std::string& library : Libraries()) {
    const std::string vectors(ScalableVectorsIn(library));
    if (vectors.empty()) continue;
    if (VectorBits() == 0) return {{kScalableKey, vectors}};
    return {{kScalableKey, vectors}, {kVectorBitsKey, std::to_string(VectorBits())}};
  }
  return {};
} catch (const InputError&) {
  return {};
}

}  // namespace lockstep
