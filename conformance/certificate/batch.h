// The records of one file. Those that are never asked for do not belong in it.
#pragma once

#include <chrono>
#include <string>
#include <utility>

#include "conformance/certificate/records.h"

namespace lockstep {

class Batch {
 public:
  explicit Batch(std::string path) : path_(std::move(path)) {}

  const Bytes* Find(const std::string& name);
  const Bytes* Add(const std::string& name, Bytes record);
  // Saves and frees the records, once each of its cases has had its turn.
  void Close();

  bool used() const { return read_; }
  size_t claimed() const { return claimed_.size(); }
  std::string Problem() const;

 private:
  void Read();
  void Save();

  std::string path_, problem_;
  Records claimed_, unclaimed_;
  bool read_ = false, changed_ = false;
  std::chrono::steady_clock::time_point saved_;
};

}  // namespace lockstep
