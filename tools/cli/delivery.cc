#include "tools/cli/delivery.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "tools/cli/command.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

std::string StaleName(const std::string& path) { return FileBehind(path) + ".stale"; }

bool HoldsReport(const std::string& path) {
  std::error_code error;
  return !FileBehind(path).empty() && fs::is_regular_file(path, error) &&
         !fs::is_empty(path, error) && IsReplaceable(path, Product::kReport);
}

// In a folder that cannot be changed, the file may still be emptied.
void Discard(const std::string& path) {
  std::error_code error;
  if (!fs::remove(FileBehind(path), error)) fs::resize_file(path, 0, error);
}

void WriteOutput(const OutputFile& file) {
  const std::string content = file.make();
  RequireReplaceable(file.path, file.product);  // again, as the run may have been long
  const std::string stale = StaleName(file.path);
  if (FileBehind(file.path).empty() || !HoldsReport(stale)) return WriteFile(file.path, content);
  std::error_code ignored;
  WriteFile(file.path, content, static_cast<mode_t>(fs::status(stale, ignored).permissions()));
  fs::remove(stale, ignored);
}

void Print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    throw InputError(fmt::format("cannot write the standard output: {}", strerror(errno)));
}

}  // namespace

void SetAside(const std::string& path) {
  if (!HoldsReport(path)) return;
  const std::string stale = StaleName(path);
  if (!IsReplaceable(stale, Product::kReport) ||
      std::rename(FileBehind(path).c_str(), stale.c_str()) != 0)
    Discard(path);
}

void RequireWritable(const std::string& path, Product product, const std::string& new_folder) {
  if (FileBehind(path).empty()) return;
  if (fs::is_directory(path)) throw InputError(path + ": is a folder");
  // As in `check --html model.tflite`, by someone who takes --html for a switch.
  if (LooksLikeModel(path))
    throw InputError(path + ": this would overwrite a model or a source; name another file");
  RequireReplaceable(path, product);
  const auto whole = [](const fs::path& name) { return fs::weakly_canonical(fs::absolute(name)); };
  const fs::path folder = whole(FileBehind(path)).parent_path() / "";
  if (fs::is_directory(folder)) {
    if (access(folder.c_str(), W_OK) != 0)
      throw InputError(fmt::format("cannot write {}: {}", path, strerror(errno)));
  } else if (new_folder.empty() ||
             !(whole(new_folder) / "").native().starts_with(folder.native())) {
    throw InputError(path + ": its folder does not exist");
  }
}

int Deliver(int exit_code, std::vector<OutputFile> files, std::string text,
            const Retraction& retract) {
  std::erase_if(files, [](const OutputFile& file) { return file.path.empty(); });
  std::vector<const OutputFile*> written;
  std::vector<std::string> errors;
  const auto take_back = [&](const std::string& cause) {
    text = retract(cause);
    for (const OutputFile* file : written) {
      try {
        WriteOutput(*file);
      } catch (const InputError& error) {
        errors.emplace_back(error.what());
        Discard(file->path);
      }
    }
  };
  const auto attempt = [&](const std::function<void()>& action) {
    try {
      action();
      return true;
    } catch (const InputError& error) {
      errors.emplace_back(error.what());
      if (exit_code != kExitOk) return false;
      exit_code = kExitBadInput;
      if (retract) take_back(error.what());
      return false;
    }
  };
  // What has gone into a stream cannot be taken back, so streams come second.
  for (const bool streams : {false, true}) {
    for (const OutputFile& file : files) {
      if (file.only_if_green || FileBehind(file.path).empty() != streams) continue;
      if (attempt([&] { WriteOutput(file); }) && !streams) written.push_back(&file);
    }
  }
  attempt([&] { Print(text); });
  for (const OutputFile& file : files) {
    if (file.only_if_green && exit_code == kExitOk) attempt([&] { WriteOutput(file); });
  }
  for (const std::string& error : errors) Say("lockstep: " + error);
  return exit_code;
}

}  // namespace lockstep
