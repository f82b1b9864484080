#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "api/ranges.hpp"

namespace CLI {
class App;
}

namespace evenhand {

enum class Exit { done = 0, gate_failed = 1, bad_input = 2, stopped = 3, undecided = 4 };

// What the user typed, by a flag's name ("--seed") or an argument's ("MODEL"). Bad values throw InputError.
class Arguments {
 public:
  // The values under a name in `lists` came as a list already, so `list` does not split them.
  explicit Arguments(std::map<std::string, std::vector<std::string>> values, std::set<std::string> lists = {})
      : values_(std::move(values)), lists_(std::move(lists)) {}

  bool has(const std::string& name) const { return values_.contains(name); }
  const std::map<std::string, std::vector<std::string>>& values() const { return values_; }
  // The last one given.
  std::optional<std::string> text(const std::string& name) const;
  std::vector<std::string> texts(const std::string& name) const;
  std::vector<std::filesystem::path> paths(const std::string& name) const;
  // Also split at commas.
  std::vector<std::string> list(const std::string& name) const;
  std::optional<std::uint64_t> whole(const api::WholeRange& range) const;
  std::optional<double> number(const api::NumberRange& range) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::set<std::string> lists_;
};

// A command and its flags. It keeps CLI11, which is slow to compile, in one file.
class Command {
 public:
  using Action = std::function<Exit(const Arguments&)>;
  enum class Count { one, any, at_least_one };

  // A flag ("--seed") or an argument ("MODEL").
  struct Parameter {
    std::string name;
    std::string help;
    bool takes_value = false;
  };
  struct Outline {
    std::string name;
    std::string summary;
    std::vector<Parameter> parameters;
    std::vector<Outline> commands;
  };

  // The program itself.
  Command(const std::string& summary, const std::string& example);

  // Every command takes --store, --encoding and --json.
  Command subcommand(const std::string& name, const std::string& summary, const std::string& example,
                     Action action = {});
  Command& argument(const std::string& name, Count count, const std::string& help);
  Command& option(const std::string& name, const std::string& value_name, const std::string& help);
  Command& required_option(const std::string& name, const std::string& value_name, const std::string& help);
  Command& flag(const std::string& name, const std::string& help);

  Outline outline() const;

  // Prints help, or runs the chosen command. Throws InputError on bad usage.
  Exit run(int argc, char** argv);

 private:
  struct Program;
  Command(std::shared_ptr<Program> program, CLI::App* app, const std::string& example);

  std::shared_ptr<Program> program_;
  CLI::App* app_;
};

}  // namespace evenhand
