#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/context.hpp"
#include "base/json.hpp"

namespace evenhand {

// A table in a user's TOML file. A value of the wrong type throws InputError with its line.
class Toml {
 public:
  static Toml read(const Context& context, const std::filesystem::path& path);
  static Toml parse(std::string_view written, const std::string& source);

  // "rules.toml:7", for the key if it is there and else for the table.
  std::string place(std::string_view key = {}) const;
  // In the file's order.
  std::vector<std::string> keys() const;
  // Throws on any other key: a misspelt setting must not be ignored.
  void allow_only(const std::vector<std::string_view>& known) const;

  // Text, or a date or a whole number as text.
  std::optional<std::string> text(std::string_view key) const;
  std::optional<double> number(std::string_view key) const;
  std::optional<bool> flag(std::string_view key) const;
  // A list of texts, or one text. Empty if absent.
  std::vector<std::string> texts(std::string_view key) const;
  std::optional<Toml> table(std::string_view key) const;
  // An array of tables, or one table. Empty if absent.
  std::vector<Toml> tables(std::string_view key) const;
  Json json() const;

 private:
  Toml(std::shared_ptr<const void> table, std::string source) : table_(std::move(table)), source_(std::move(source)) {}
  [[noreturn]] void reject(std::string_view key, std::string_view expected) const;

  // Keeps toml++, which is slow to compile, out of this header.
  std::shared_ptr<const void> table_;
  std::string source_;
};

}  // namespace evenhand
