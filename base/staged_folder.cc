#include "base/staged_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "base/error.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void Fail(const std::string& path, const std::string& cause) {
  throw InputError(fmt::format("cannot write the folder {}: {}", path, cause));
}

uint64_t InodeOf(const char* path) {
  struct stat status;
  return stat(path, &status) == 0 ? status.st_ino : 0;
}

}  // namespace

StagedFolder::StagedFolder(const std::string& destination, const Objection& objection) {
  static std::atomic<unsigned> counter;
  try {
    fs::path place = fs::weakly_canonical(fs::absolute(destination));
    if (!place.has_filename()) place = place.parent_path();
    if (fs::exists(place)) {
      if (const fs::directory_iterator entry(place); entry != fs::end(entry)) {
        replaces_ = InodeOf(place.c_str());
        const std::string reason =
            objection ? objection(place) : "it already holds " + entry->path().filename().string();
        if (!reason.empty()) Fail(destination, reason);
      }
      if (fs::equivalent(place, ".")) Fail(destination, "it is the current folder; name a new one");
    }
    destination_ = place;
    fs::create_directories(place.parent_path());
    do {
      staging_ = place.parent_path() / fmt::format(".lockstep-{}-{}.part", getpid(), counter++);
    } while (!fs::create_directory(staging_));
  } catch (const fs::filesystem_error& error) {
    Fail(destination, error.code().message());
  }
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
}

void StagedFolder::Commit() {
  const char* from = staging_.c_str();
  const char* to = destination_.c_str();
  if (rename(from, to) == 0) return;
  // After an exchange the old folder has the staging name, and the destructor removes it.
  const bool occupied = errno == ENOTEMPTY || errno == EEXIST;
  if (occupied && InodeOf(to) != replaces_)
    Fail(destination_, "another run has written it meanwhile");
  if (occupied && renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0) return;
  if (!occupied || errno != EINVAL) Fail(destination_, strerror(errno));

  // Network file systems cannot exchange, so the old folder steps aside for a moment.
  const std::string old = staging_ + ".old";
  if (rename(to, old.c_str()) != 0) Fail(destination_, strerror(errno));
  if (rename(from, to) != 0) {
    const int error = errno;
    rename(old.c_str(), to);
    Fail(destination_, strerror(error));
  }
  staging_ = old;
}

}  // namespace lockstep
