#include "conformance/targets/python_environment.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "conformance/targets/process.h"
#include "models/base/digest.h"
#include "models/base/error.h"
#include "models/base/files.h"
#include "models/base/text.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr double kInstallSeconds = 1800;
// Written last, so an installation that was interrupted is never taken for a whole one.
constexpr const char* kMarker = "installed";

// Other pins make another environment, so two versions of Lockstep can share the cache.
fs::path Folder(const std::string& requirements) {
  const char* const home = std::getenv("HOME");
  if (!home || !*home)
    throw InputError("HOME is not set, so there is no place to install runtimes");
  return fs::path(home) / ".cache/lockstep/python" /
         (fs::path(requirements).stem().string() + "-" + Sha256OfFile(requirements).substr(0, 12));
}

bool IsWhole(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / kMarker, ignored) && fs::exists(folder / "bin/python", ignored);
}

void Install(const std::string& requirements, const fs::path& folder) {
  fs::create_directories(folder.parent_path());
  const Descriptor lock = Lock(folder.string() + ".lock", "");
  if (IsWhole(folder)) return;
  Say(fmt::format("lockstep: installing the packages of {} in {}; this happens once", requirements,
                  folder.string()));
  fs::remove_all(folder);
  try {
    OutputOf("venv", {{UserPython(), "-m", "venv", folder}}, kInstallSeconds);
    OutputOf("pip",
             {{folder / "bin/python", "-I", "-m", "pip", "install", "--quiet", "--no-input",
               "--disable-pip-version-check", "--requirement", requirements}},
             kInstallSeconds);
  } catch (const InputError&) {
    fs::remove_all(folder);
    throw;
  }
  WriteFile(folder / kMarker, std::string_view());
}

}  // namespace

std::string UserPython() {
  const char* const chosen = std::getenv("LOCKSTEP_PYTHON");
  return chosen && *chosen ? chosen : "python3";
}

std::string PrivatePython(const std::string& requirements) {
  const fs::path folder = Folder(requirements);
  try {
    if (!IsWhole(folder)) Install(requirements, folder);
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("cannot install the packages of {}: {}", Printable(requirements),
                                 Printable(error.what(), /*keep_newlines=*/true)));
  }
  return folder / "bin/python";
}

bool IsInstalled(const std::string& requirements) {
  const char* const home = std::getenv("HOME");  // a Bazel test has none
  return home && *home && IsWhole(Folder(requirements));
}

}  // namespace lockstep
