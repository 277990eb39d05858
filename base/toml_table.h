// Strict reading of a TOML table, for files that users edit.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

inline constexpr int64_t kMaxTomlBytes = 1 << 20;

// Every function throws an InputError that names the file and the line. Keys match in any case.
class TomlTable {
 public:
  // Also checks the optional key `format`.
  static TomlTable Parse(std::string_view text, const std::string& origin);

  // Each leaves `value` alone if the key is absent.
  void Read(std::string_view key, bool& value);
  void Read(std::string_view key, std::string& value);
  void Read(std::string_view key, int& value, int low, int high);
  void Read(std::string_view key, double& value, double low, double high);
  // One string, or an array of them.
  void Read(std::string_view key, std::vector<std::string>& values);
  std::vector<TomlTable> Tables(std::string_view key);

  // A key that nothing has read is a typing mistake.
  void RefuseOtherKeys() const;
  [[noreturn]] void Fail(std::string_view key, std::string_view problem) const;

 private:
  struct Node;
  explicit TomlTable(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
  std::set<std::string, std::less<>> known_;
};

// A TOML string literal.
std::string TomlString(const std::string& text);

}  // namespace lockstep
