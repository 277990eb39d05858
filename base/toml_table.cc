#include "base/toml_table.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <sstream>

#include "base/error.h"
#include "base/words.h"

namespace lockstep {

struct TomlTable::Node {
  std::string origin;
  std::shared_ptr<const toml::table> root;  // a copy of a table would lose its line numbers
  const toml::table* table;

  const toml::node* Find(std::string_view key) const {
    const toml::node* found = nullptr;
    for (const auto& [name, value] : *table) {
      if (Folded(name.str()) != key) continue;
      if (found) throw InputError(fmt::format("{}: '{}' is given twice", origin, key));
      found = &value;
    }
    return found;
  }
};

TomlTable TomlTable::Parse(std::string_view text, const std::string& origin) {
  try {
    const auto table = std::make_shared<const toml::table>(toml::parse(text));
    TomlTable root(std::make_shared<Node>(Node{origin, table, table.get()}));
    int format = 1;
    root.Read("format", format, 1, INT32_MAX);
    if (format != 1) root.Fail("format", "is from a later version of Lockstep");
    return root;
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", origin, error.source().begin.line, error.description()));
  }
}

void TomlTable::Fail(std::string_view key, std::string_view problem) const {
  const toml::node* value = node_->Find(key);
  const uint32_t line = value ? value->source().begin.line : node_->table->source().begin.line;
  throw InputError(fmt::format("{}:{}: '{}' {}", node_->origin, line, key, problem));
}

void TomlTable::Read(std::string_view key, bool& value) {
  known_.emplace(key);
  const toml::node* node = node_->Find(key);
  if (node && !node->is_boolean()) Fail(key, "must be true or false");
  if (node) value = node->as_boolean()->get();
}

void TomlTable::Read(std::string_view key, std::string& value) {
  known_.emplace(key);
  const toml::node* node = node_->Find(key);
  if (node && !node->is_string()) Fail(key, "must be text in quotes");
  if (node) value = node->as_string()->get();
}

void TomlTable::Read(std::string_view key, double& value, double low, double high) {
  known_.emplace(key);
  const toml::node* node = node_->Find(key);
  if (!node) return;
  const std::optional<double> number = node->is_number() ? node->value<double>() : std::nullopt;
  if (!number || !(*number >= low && *number <= high)) {
    Fail(key, fmt::format("must be a number from {} to {}", low, high));
  }
  value = *number;
}

void TomlTable::Read(std::string_view key, int& value, int low, int high) {
  double number = value;
  Read(key, number, low, high);
  value = static_cast<int>(number);
  if (value != number) Fail(key, "must be a whole number");
}

void TomlTable::Read(std::string_view key, std::vector<std::string>& values) {
  known_.emplace(key);
  const toml::node* node = node_->Find(key);
  if (!node) return;
  if (node->is_string()) return values.assign({node->as_string()->get()});
  const toml::array* array = node->as_array();
  if (!array || !array->is_homogeneous(toml::node_type::string)) {
    Fail(key, "must be text in quotes, or a list of at least one");
  }
  values.clear();
  for (const toml::node& item : *array) values.push_back(item.as_string()->get());
}

std::vector<TomlTable> TomlTable::Tables(std::string_view key) {
  known_.emplace(key);
  const toml::node* node = node_->Find(key);
  if (!node) return {};
  if (!node->is_array_of_tables()) Fail(key, fmt::format("must be written [[{}]]", key));
  std::vector<TomlTable> tables;
  for (const toml::node& item : *node->as_array()) {
    tables.push_back(
        TomlTable(std::make_shared<Node>(Node{node_->origin, node_->root, item.as_table()})));
  }
  return tables;
}

void TomlTable::RefuseOtherKeys() const {
  for (const auto& [name, value] : *node_->table) {
    const std::string key = Folded(name.str());
    if (!known_.contains(key)) Fail(key, "is not a key here; the keys are " + Join(known_, ", "));
  }
}

std::string TomlString(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

}  // namespace lockstep
