#include "conformance/targets/installation.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/targets/process.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr double kInstallSeconds = 1800;
// Written last, so an installation that was interrupted is never taken for a whole one.
constexpr const char* kMarker = "installed";

std::string Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

// pip's own words for it do not mention the version of Python.
std::string MissingWheelHint(const std::string& pip_error, const std::string& python) {
  constexpr std::string_view kMissing = "No matching distribution found for ";
  const size_t at = pip_error.find(kMissing);
  const bool is_offline = pip_error.find("Retrying") != pip_error.npos;
  if (at == pip_error.npos || is_offline) return "";
  const std::string kind =
      OutputOf("Python",
               {{python, "-Ic",
                 "import platform as p; print(p.python_version(), 'on', p.machine(), end='')"}},
               kInstallSeconds);
  return fmt::format(
      "\npip found no wheel of {} for Python {}. On x86-64, every runtime has one for Python 3.11: "
      "name such an interpreter in LOCKSTEP_PYTHON.",
      Split(std::string_view(pip_error).substr(at + kMissing.size()), kWhitespace).at(0), kind);
}

void InstallWithPip(const std::string& python, const std::string& requirements) try {
  OutputOf("pip",
           {{python, "-I", "-m", "pip", "install", "--quiet", "--no-input",
             "--disable-pip-version-check", "--requirement", requirements}},
           kInstallSeconds);
} catch (const InputError& error) {
  throw InputError(error.what() + MissingWheelHint(error.what(), python));
}

}  // namespace

std::string UserPython() {
  const std::string chosen = Variable("LOCKSTEP_PYTHON");
  return chosen.empty() ? kUsualPython : chosen;
}

Installation Installation::OfPython(const std::string& requirements) {
  return {{requirements}, "bin/python", [=](const fs::path& folder) {
            OutputOf("venv", {{UserPython(), "-m", "venv", folder}}, kInstallSeconds);
            InstallWithPip(folder / "bin/python", requirements);
          }};
}

Installation Installation::ByScript(const std::string& script, const std::string& entry,
                                    const std::string& requirements) {
  std::vector<std::string> sources = {script};
  if (!requirements.empty()) sources.push_back(requirements);
  return {sources, entry, [=](const fs::path& folder) {
            OutputOf("it", {{"bash", script, folder, requirements}}, kInstallSeconds);
          }};
}

std::string Installation::Get() const try {
  if (!IsThere()) Install();
  return Folder() / entry_;
} catch (const std::runtime_error& error) {
  throw InputError(fmt::format("cannot install the packages of {}: {}", Printable(sources_[0]),
                               Printable(error.what(), /*keep_newlines=*/true)));
}

bool Installation::IsThere() const {
  std::error_code ignored;
  return !Variable("HOME").empty() &&  // a Bazel test has none
         fs::exists(Folder() / kMarker, ignored) && fs::exists(Folder() / entry_, ignored);
}

// Other pins make another folder, so two versions of Lockstep can share the cache.
fs::path Installation::Folder() const {
  const std::string home = Variable("HOME");
  if (home.empty()) throw InputError("HOME is not set, so there is no place to install runtimes");
  std::string name = fs::path(sources_[0]).stem();
  for (const std::string& source : sources_) name += "-" + Sha256OfFile(source).substr(0, 12);
  return fs::path(home) / ".cache/lockstep/python" / name;
}

void Installation::Install() const {
  const fs::path folder = Folder();
  fs::create_directories(folder.parent_path());
  const Descriptor lock = Lock(folder.string() + ".lock", "");
  if (IsThere()) return;
  Say(fmt::format("lockstep: installing the packages of {} in {}; this happens once", sources_[0],
                  folder.string()));
  fs::remove_all(folder);
  try {
    steps_(folder);
  } catch (const InputError&) {
    fs::remove_all(folder);
    throw;
  }
  WriteFile(folder / kMarker, std::string_view());
}

}  // namespace lockstep
