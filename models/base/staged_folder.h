#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace lockstep {

// A folder that appears whole or not at all. It is filled under a hidden name beside its place.
class StagedFolder {
 public:
  // Creates missing parents. A folder that is already there is replaced only if `is_ours` holds for
  // the name of everything in it. Throws InputError.
  StagedFolder(const std::string& destination,
               const std::function<bool(const std::string&)>& is_ours);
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
