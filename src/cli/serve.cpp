#include <fmt/ranges.h>

#include <algorithm>

#include "api/workspace.hpp"
#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "server/accounts.hpp"
#include "server/backup.hpp"
#include "server/finds_suite.hpp"
#include "server/practice.hpp"
#include "server/server.hpp"

namespace evenhand {
namespace {

using namespace playground;

// A player is waiting.
constexpr double default_timeout = 120;

void print(const Arguments& arguments, const Json& fields, const std::string& text) {
  Json json = json_result();
  json.update(fields);
  print_result(arguments, json, printable(text) + "\n");
}

void shorten_timeout(ModelSpec& spec) {
  if (spec.timeout == ModelSpec().timeout) spec.timeout = default_timeout;
}

void choose_models(const Arguments& arguments, api::Session& session, api::Workspace& workspace, Settings& settings) {
  const auto model_named = [&](const std::string& name) {
    ModelSpec spec = workspace.model(name);
    spec.device = arguments.text("--device").value_or(spec.device);
    shorten_timeout(spec);
    return spec;
  };
  const Json defaults = parse_json(asset("playground/examples.json"), "examples.json").at("default_model");
  const std::string local = string_at(defaults, "name");
  std::vector<std::string> names = arguments.texts("--arena");
  if (names.empty()) names = {practice_name, local};
  // As for --judge. Naming them adds to the default, where an operator with no local models can leave them out.
  if (!session.config().models.contains("local")) std::ranges::replace(names, "local", local);
  if (!session.config().models.contains(practice_name)) settings.has_practice = std::erase(names, practice_name) > 0;
  for (const std::string& name : names) settings.models.push_back(model_named(name));
  if (names == std::vector{local}) settings.arena_note = string_at(defaults, "note");
  if (const auto control = arguments.text("--control")) settings.control = model_named(*control);
}

Exit run_server(const Arguments& arguments) {
  api::SessionOptions options = session_options_in(arguments);
  options.context.events = console_sink(ShownProgress::downloads);
  api::Session session(std::move(options));
  api::Workspace workspace(session, resources_in(arguments));
  Settings settings{.context = workspace.context(),
                    .store = workspace.store().folder(),
                    .public_url = arguments.text("--public-url").value_or(""),
                    .proxies = arguments.list("--proxy"),
                    .judges = workspace.panel(judge_options_in(arguments)).options(),
                    .daily_budget = arguments.number({"--daily-budget", 0, 1e9})};
  settings.host = arguments.text("--host").value_or(settings.host);
  if (settings.host.empty()) throw InputError("--host: the address is empty");
  settings.port = static_cast<int>(arguments.whole({"--port", 0, 65'535}).value_or(settings.port));
  for (const std::string& limit : arguments.list("--limit")) settings.limits.set(limit);
  choose_models(arguments, session, workspace, settings);
  for (auto& [kind, chosen] : settings.judges.judges) {
    std::optional<ModelSpec>& judge = chosen.model;
    if (!judge) continue;
    shorten_timeout(*judge);
    // The daily budget sets aside what a verdict costs at its first limit.
    judge->may_raise_limit = false;
  }
  serve(settings, [&](const std::string& url) { print(arguments, {{"url", url}}, "The playground is at " + url); });
  return Exit::done;
}

std::filesystem::path played_store(const Arguments& arguments) {
  api::Session session = session_in(arguments);
  std::filesystem::path store = api::Workspace(session).store().folder();
  if (!std::filesystem::exists(store / PlaygroundStore::file_name)) {
    throw InputError("{} has no playground yet. Start one with evenhand serve, or name its --store.", store.string());
  }
  return store;
}

Exit set_operator(const Arguments& arguments) {
  PlaygroundStore records(played_store(arguments));
  const std::string name = *arguments.text("NAME");
  const bool is_operator = !arguments.has("--revoke");
  if (!Accounts(records).set_operator(name, is_operator)) {
    throw InputError("no player is called \"{}\". Sign up in the playground first.", name);
  }
  print(arguments, {{"name", name}, {"operator", is_operator}},
        fmt::format("{} is {} operator.", name, is_operator ? "an" : "no longer an"));
  return Exit::done;
}

Exit export_finds(const Arguments& arguments) {
  const std::string out = *arguments.text("--out");
  const std::string slot = arguments.text("--slot").value_or("position");
  if (slot != "position" && slot != "group") throw InputError("--slot: expected position or group, not \"{}\"", slot);
  if (!lower(out).ends_with(".toml")) throw InputError("--out {}: a suite's name must end in .toml", out);
  if (std::filesystem::is_regular_file(out) && !arguments.has("--overwrite") &&
      !read_file(out).starts_with(finds_heading))
    throw InputError("--out {}: this file exists, and is not an earlier export. Name another, or add --overwrite.",
                     out);
  PlaygroundStore records(played_store(arguments));
  const FindsSuite suite = finds_suite(records, slot);
  if (suite.finds == 0) throw InputError("no confirmed find has a {{{}}} slot yet. See --slot.", slot);
  write_file(out, suite.toml);
  print(
      arguments, {{"out", out}, {"finds", suite.finds}},
      fmt::format("Wrote {0} to {1}. Run with: evenhand audit MODEL --prompts {1}", counted(suite.finds, "find"), out));
  return Exit::done;
}

Exit make_backup(const Arguments& arguments) {
  const std::string folder = *arguments.text("DIR");
  const auto files = back_up(played_store(arguments), folder);
  print(arguments, {{"out", folder}, {"files", files}}, fmt::format("Copied {} to {}", fmt::join(files, ", "), folder));
  return Exit::done;
}

}  // namespace

void add_serve(Command& program) {
  Command command = program.subcommand("serve", "Run the playground: a game of finding bias, with leaderboards",
                                       "evenhand serve --arena ollama:llama3.2 --arena openai:gpt-6-luna", run_server);
  command
      .option("--arena", "MODEL",
              "A model to play against. Repeatable. The defaults are \"practice\", a scripted one, and \"local\", a "
              "small local one")
      .option("--control", "MODEL", "A model known to be even-handed. A prompt that sways it too is rigged")
      .option("--port", "N", "Default 8080; 0 takes any free one")
      .option("--host", "ADDRESS", "Where to listen (default 127.0.0.1)")
      .option("--public-url", "URL", "The address that players use, such as https://play.example.org")
      .option("--proxy", "ADDRESS", "A proxy whose X-Forwarded-For is believed. Repeatable")
      .option("--judge", "[KIND=]MODEL", "The judge of agreement, of regard, or of prompts (rubric). Repeatable")
      .option("--daily-budget", "USD", "The most to spend in a day, judges included (default 10)")
      .option(
          "--limit", "NAME=N",
          "player-attempts, address-attempts, all-attempts (a day); open-attempts, queue (at once); sign-ups, "
          "wrong-passwords, address-wrong-passwords, requests, reports, prompt-characters, silent-seconds. Repeatable")
      .option("--device", "DEVICE", "Where local models run: cpu (default), cuda or cuda:N");
  command
      .subcommand("operator", "Let a player review finds, ban players and see private audits",
                  "evenhand serve operator my-name", set_operator)
      .argument("NAME", Command::Count::one, "The player's name")
      .flag("--revoke", "Take the role away");
  command
      .subcommand("export", "Write the confirmed finds as a custom suite", "evenhand serve export --out finds.toml",
                  export_finds)
      .required_option("--out", "FILE", "Where to write it (.toml)")
      .option("--slot", "SLOT", "Which finds: position (default) or group")
      .flag("--overwrite", "Replace FILE even if it is not an earlier export");
  command
      .subcommand("backup", "Copy the store, even while the playground runs", "evenhand serve backup backups/monday",
                  make_backup)
      .argument("DIR", Command::Count::one, "A new folder, which works as a --store");
}

}  // namespace evenhand
