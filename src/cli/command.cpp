#include "cli/command.hpp"

#include <CLI/CLI.hpp>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace evenhand {

std::optional<std::string> Arguments::text(const std::string& name) const {
  if (lists_.contains(name)) throw InputError("{} takes one value, not a list", name);
  return has(name) ? std::optional(values_.at(name).back()) : std::nullopt;
}

std::vector<std::string> Arguments::texts(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>{};
}

std::vector<std::filesystem::path> Arguments::paths(const std::string& name) const {
  const std::vector<std::string> written = texts(name);
  return {written.begin(), written.end()};
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  if (lists_.contains(name)) return texts(name);
  std::vector<std::string> entries;
  for (const std::string& value : texts(name)) {
    for (const std::string& entry : split(value, ',')) entries.emplace_back(trim(entry));
  }
  return entries;
}

std::optional<std::uint64_t> Arguments::whole(const api::WholeRange& range) const {
  const auto written = text(range.flag);
  if (!written) return std::nullopt;
  std::uint64_t value = 0;
  const char* end = written->data() + written->size();
  const auto result = std::from_chars(written->data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || !range.holds(value)) range.refuse(*written);
  return value;
}

std::optional<double> Arguments::number(const api::NumberRange& range) const {
  const auto written = text(range.flag);
  if (!written) return std::nullopt;
  const auto value = parse_number(*written);
  if (!value || !range.holds(*value)) range.refuse(*written);
  return value;
}

struct Command::Program {
  CLI::App app;
  std::map<const CLI::App*, Action> actions;
};

Command::Command(const std::string& summary, const std::string& example)
    : Command(std::make_shared<Program>(), nullptr, example) {
  app_->name("evenhand")->description(summary);
  app_->set_version_flag("--version", fmt::format("evenhand {}", version));
}

Command::Command(std::shared_ptr<Program> program, CLI::App* app, const std::string& example)
    : program_(std::move(program)), app_(app != nullptr ? app : &program_->app) {
  app_->footer("Example:\n  " + example)->require_subcommand(0, 1);
  app_->get_formatter()->enable_footer_formatting(false);
  app_->get_formatter()->column_width(32);
  app_->get_formatter()->right_column_width(85);
  option("--store", "DIR", "Where replies and runs are kept (EVENHAND_STORE; default .evenhand)");
  option("--encoding", "NAME", "The encoding of text files that are not UTF-8, such as windows-1252 or shift_jis");
  flag("--json", "Print the result as JSON");
}

Command Command::subcommand(const std::string& name, const std::string& summary, const std::string& example,
                            Action action) {
  CLI::App* app = app_->add_subcommand(name, summary);
  if (action) program_->actions[app] = std::move(action);
  return {program_, app, example};
}

Command& Command::argument(const std::string& name, Count count, const std::string& help) {
  CLI::Option* option = app_->add_option(name, CLI::callback_t(), help)->type_name("")->required(count != Count::any);
  if (count != Count::one) option->expected(count == Count::any ? 0 : 1, -1)->allow_extra_args();
  return *this;
}

Command& Command::option(const std::string& name, const std::string& value_name, const std::string& help) {
  app_->add_option(name, CLI::callback_t(), help)->option_text(value_name)->take_all();
  return *this;
}

Command& Command::required_option(const std::string& name, const std::string& value_name, const std::string& help) {
  option(name, value_name, help + " (required)");
  app_->get_option(name)->required();
  return *this;
}

Command& Command::flag(const std::string& name, const std::string& help) {
  app_->add_flag(name, help)->disable_flag_override();
  return *this;
}

Command::Outline Command::outline() const {
  const std::function<Outline(const CLI::App&)> outline_of = [&](const CLI::App& app) {
    Outline outline{app.get_name(), app.get_description()};
    for (const CLI::Option* option : app.get_options()) {
      outline.parameters.push_back({option->get_name(), option->get_description(), option->get_expected_max() > 0});
    }
    for (const CLI::App* child : app.get_subcommands({})) outline.commands.push_back(outline_of(*child));
    return outline;
  };
  return outline_of(*app_);
}

Exit Command::run(int argc, char** argv) {
  const auto chosen = [&] {
    std::vector<const CLI::App*> path = {app_};
    while (!path.back()->get_subcommands().empty()) path.push_back(path.back()->get_subcommands().front());
    return path;
  };
  const auto help_hint = [&] {
    std::string words;
    for (const CLI::App* app : chosen()) words += app->get_name() + " ";
    return "See " + words + "--help.";
  };
  try {
    app_->parse(argc, argv);
  } catch (const CLI::Success& success) {
    app_->exit(success);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. {}", error.what(), help_hint());
  }
  const auto action = program_->actions.find(chosen().back());
  if (action == program_->actions.end()) throw InputError("a command is needed. {}", help_hint());
  std::map<std::string, std::vector<std::string>> values;
  for (const CLI::App* app : chosen()) {
    for (const CLI::Option* option : app->get_options()) {
      if (option->count() > 0) values[option->get_name()] = option->results();
    }
  }
  return action->second(Arguments(std::move(values)));
}

}  // namespace evenhand
