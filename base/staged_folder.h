#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace lockstep {

// A folder that appears whole or not at all. It is filled under a hidden name beside its place.
class StagedFolder {
 public:
  // Given a folder that is not empty: why it must stay, or nothing if it may be replaced.
  using Objection = std::function<std::string(const std::string& dir)>;

  // Creates missing parents. Without an `objection`, only an empty folder is replaced. Throws
  // InputError.
  explicit StagedFolder(const std::string& destination, const Objection& objection = nullptr);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  // Where to write the entry of this name.
  std::string PathOf(const std::string& name) const { return staging_ + "/" + name; }
  // Throws InputError if another folder has taken the place meanwhile.
  void Commit();

 private:
  std::string destination_, staging_;
  uint64_t replaces_ = 0;  // the inode of the folder that was found to be ours
};

}  // namespace lockstep
