// What a runtime needs, installed in ~/.cache/lockstep on first use.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace lockstep {

inline constexpr char kUsualPython[] = "python3";
// $LOCKSTEP_PYTHON, or else the usual one.
std::string UserPython();

class Installation {
 public:
  // A Python environment with the packages of a pip requirements file. Get gives its interpreter.
  static Installation OfPython(const std::string& requirements);
  // The script takes the folder to fill, and the requirements if there are any. Get gives `entry`.
  static Installation ByScript(const std::string& script, const std::string& entry,
                               const std::string& requirements = "");

  // If need be it installs first, and says so on stderr. Any number of threads and processes may
  // call it at once. Throws InputError with the installer's cause.
  std::string Get() const;
  // Whether Get would return without installing.
  bool IsThere() const;

 private:
  using Steps = std::function<void(const std::filesystem::path& folder)>;

  Installation(std::vector<std::string> sources, std::string entry, Steps steps)
      : sources_(std::move(sources)), entry_(std::move(entry)), steps_(std::move(steps)) {}

  std::filesystem::path Folder() const;
  void Install() const;

  std::vector<std::string> sources_;  // the files that say what is installed
  std::string entry_;
  Steps steps_;
};

}  // namespace lockstep
