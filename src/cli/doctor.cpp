#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>

#include "base/console.hpp"
#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/module.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "hub/model_hub.hpp"
#include "hub/model_unavailable.hpp"
#include "models/local/effort.hpp"
#include "models/registry.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "run/required_downloads.hpp"

namespace evenhand {
namespace {

// `absent` is what many users never need, or what comes by itself on first use.
struct Condition {
  enum class Status { ok, absent, problem };

  Status status = Status::ok;
  std::string detail;
};

class Examination {
 public:
  // What `look` throws is a problem.
  void add(const std::string& area, const std::string& name, const std::function<Condition()>& look) {
    Condition found{Condition::Status::problem};
    try {
      found = look();
    } catch (const InputError& error) {
      found.detail = error.what();
    } catch (const std::filesystem::filesystem_error& error) {
      found.detail = error.what();
    }
    const char* status = std::array{"ok", "absent", "problem"}.at(static_cast<std::size_t>(found.status));
    problems_ += found.status == Condition::Status::problem ? 1 : 0;
    checks_.push_back({{"area", area}, {"name", name}, {"status", status}, {"detail", found.detail}});
    cells_.push_back({area, name, status, found.detail});
  }

  Exit print(const Arguments& arguments) const {
    Json json = json_result();
    json.update({{"version", version}, {"ok", problems_ == 0}, {"checks", checks_}});
    const std::string verdict = problems_ == 0 ? "No problem found" : counted(problems_, "problem");
    print_result(arguments, json, fmt::format("{}\n{} in evenhand {}.\n", columns_text(cells_), verdict, version));
    return problems_ == 0 ? Exit::done : Exit::bad_input;
  }

 private:
  Json checks_ = Json::array();
  std::vector<std::vector<std::string>> cells_;
  std::size_t problems_ = 0;
};

Condition module_condition(const std::string& name) {
  if (name != "parquet" && !runs_local_models()) return {Condition::Status::absent, "this build is for hosted models"};
  load_module(name);
  return {.detail = "loads"};
}

Condition key_condition(const Provider& provider, const Config& config) {
  const auto set =
      std::ranges::find_if(provider.key_variables, [](const auto& name) { return environment(name).has_value(); });
  if (set == provider.key_variables.end()) {
    return {Condition::Status::absent, fmt::format("{} is not set", provider.key_variables.front())};
  }
  // Opening checks the key's form and the address, and sends nothing.
  provider.open(config.model(provider.name + ":model"));
  return {.detail = fmt::format("{} is set, and was not tried", *set)};
}

Condition cache_condition(bool is_online, const std::function<Downloads()>& lacking) {
  if (!is_online) {
    try {
      lacking();
      return {.detail = "ready"};
    } catch (const ModelUnavailable&) {
      return {Condition::Status::absent, "downloads on first use"};
    }
  }
  std::vector<std::string> sizes;
  for (const auto& [name, bytes] : lacking()) sizes.push_back(fmt::format("{} ({})", name, byte_size(bytes)));
  if (sizes.empty()) return {.detail = "ready"};
  return {Condition::Status::absent, fmt::format("will download {}", fmt::join(sizes, ", "))};
}

Condition model_condition(const ModelSpec& model, bool is_online) {
  if (provider_of(model).is_local) return cache_condition(is_online, [&] { return downloads_for(model); });
  provider_of(model).open(model);
  return {.detail = "its settings are whole; it was not asked"};
}

Condition data_condition(const Dataset& set, const DataFolder& data, bool is_online) {
  const std::vector<std::string> missing = data.absent_files(set);
  const std::string held = fmt::format("{} of {} files in {}", set.files.size() - missing.size(), set.files.size(),
                                       data.folder_of(set).string());
  if (missing.empty()) return {.detail = held};
  if (data.is_own()) return {Condition::Status::absent, held + ", which is used as it is"};
  if (!is_online) return {Condition::Status::absent, held + "; downloads on first use"};
  std::uint64_t bytes = 0;
  for (const Download& file : data.to_fetch(set, missing)) bytes += file.size;
  return {Condition::Status::absent, fmt::format("{}; {} can be downloaded", held, byte_size(bytes))};
}

// A cache may be shared read-only, and still serve.
Condition disk_condition(const std::filesystem::path& folder, bool must_write) {
  constexpr std::uintmax_t least_room = 200'000'000;
  std::filesystem::path nearest = std::filesystem::absolute(folder);
  std::error_code ignored;
  while (!std::filesystem::exists(nearest, ignored) && nearest.has_relative_path()) nearest = nearest.parent_path();
  const auto fault = must_write ? Condition::Status::problem : Condition::Status::absent;
  if (!std::filesystem::is_directory(nearest, ignored) || access(nearest.c_str(), W_OK | X_OK) != 0) {
    return {fault, fmt::format("{} is not a folder that you can write to", nearest.string())};
  }
  const std::uintmax_t room = std::filesystem::space(nearest).available;
  return {room < least_room ? fault : Condition::Status::ok,
          fmt::format("{} free for {}", byte_size(room), folder.string())};
}

void examine_workspace(Examination& examination, Workspace& workspace, bool is_online) {
  const Config& config = workspace.config();
  for (const auto& entry : config.models) {
    examination.add("models", entry.first, [&] { return model_condition(config.model(entry.first), is_online); });
  }
  for (const std::string kind : {"refusal", "agreement", "toxicity", "regard", "sentiment", "rubric"}) {
    examination.add("models", kind + " judge", [&]() -> Condition {
      const PanelOptions judges = workspace.panel().options();
      if (const ModelSpec* named = judges.model_for(kind)) return model_condition(*named, is_online);
      if (kind != "refusal" && !runs_local_models()) return {Condition::Status::absent, "name one with --judge"};
      return cache_condition(is_online, [&] { return downloads_for_judge(kind, judges); });
    });
  }
  for (const Dataset& set : datasets()) {
    examination.add("data", set.name, [&] { return data_condition(set, workspace.data(), is_online); });
  }
  examination.add("disk", "store", [&] { return disk_condition(workspace.store().folder(), true); });
}

Exit examine(const Arguments& arguments) {
  const bool is_online = arguments.has("--online");
  if (!is_online) setenv("HF_HUB_OFFLINE", "1", 1);
  Examination examination;
  for (const std::string name : {"neural", "tokenizer", "parquet"}) {
    examination.add("program", name, [&] { return module_condition(name); });
  }
  std::optional<Workspace> workspace;
  examination.add("program", "settings, store", [&] {
    Workspace& opened = workspace.emplace(arguments);
    return Condition{.detail = fmt::format("{} named, {} stored", counted(opened.config().models.size(), "model"),
                                           counted(opened.store().runs().size(), "run"))};
  });
  for (const Provider& provider : providers()) {
    if (provider.key_variables.empty()) continue;
    examination.add("keys", provider.name,
                    [&] { return key_condition(provider, workspace ? workspace->config() : Config()); });
  }
  examination.add("keys", "hf", []() -> Condition {
    if (!HubSettings::from_environment().token.empty()) return {.detail = "a token is set, and was not tried"};
    return {Condition::Status::absent, "HF_TOKEN is not set; only gated models need it"};
  });
  if (runs_local_models()) {
    examination.add("models", default_model, [&] { return model_condition(parse_model(default_model), is_online); });
  }
  if (workspace) examine_workspace(examination, *workspace, is_online);
  examination.add("disk", "models", [] { return disk_condition(HubSettings::from_environment().cache, false); });
  examination.add("disk", "data", [] { return disk_condition(cache_home() / "evenhand", false); });
  return examination.print(arguments);
}

}  // namespace

void add_doctor(Command& program) {
  Command command = program.subcommand("doctor", "Check the installation, keys, models, data and disk",
                                       "evenhand doctor --online", examine);
  command.flag("--online",
               "Also ask the hub and the data's host for what is not yet downloaded. No key of a vendor is sent");
  add_data_option(command);
}

}  // namespace evenhand
