#include "conformance/certificate/batch.h"

#include <fmt/core.h>

#include "base/error.h"

namespace lockstep {

const Bytes* Batch::Find(const std::string& name) {
  if (!std::exchange(read_, true)) Read();
  auto node = unclaimed_.extract(name);
  return node ? &claimed_.insert(std::move(node)).position->second : nullptr;
}

const Bytes* Batch::Add(const std::string& name, Bytes record) {
  constexpr auto kSaveInterval = std::chrono::seconds(2);
  const Bytes* const added = &(claimed_[name] = std::move(record));
  changed_ = true;
  if (std::chrono::steady_clock::now() - saved_ > kSaveInterval) Save();
  return added;
}

void Batch::Close() {
  Save();
  claimed_.clear();
}

std::string Batch::Problem() const {
  if (unclaimed_.empty()) return problem_;
  return fmt::format("{} holds outputs of cases that are not in the scope ({}), such as {}", path_,
                     unclaimed_.size(), unclaimed_.begin()->first);
}

void Batch::Read() {
  saved_ = std::chrono::steady_clock::now();
  try {
    unclaimed_ = ReadRecords(path_);
  } catch (const InputError& error) {
    problem_ = error.what();
  }
}

void Batch::Save() {
  if (!std::exchange(changed_, false)) return;
  WriteRecords(path_, claimed_);
  saved_ = std::chrono::steady_clock::now();
}

}  // namespace lockstep
