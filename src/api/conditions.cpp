#include "api/conditions.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "hub/model_hub.hpp"
#include "hub/model_unavailable.hpp"
#include "judges/local/catalog.hpp"
#include "models/local/effort.hpp"
#include "neural/backend.hpp"
#include "run/required_downloads.hpp"

namespace evenhand::api {
namespace {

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

}  // namespace

Condition module_condition(const Context& context, const std::string& name) {
  try {
    if (name != "parquet") require_local_models(context);
  } catch (const InputError& error) {
    return {Condition::Status::absent, error.what()};
  }
  if (name == "neural") load_libtorch(context);
  context.load_module(name);
  return {.detail = "loads"};
}

Condition key_condition(const Context& context, const Provider& provider, const std::function<ModelSpec()>& any_model) {
  const auto set = std::ranges::find_if(provider.key_variables,
                                        [&](const auto& name) { return context.environment(name).has_value(); });
  if (set == provider.key_variables.end()) {
    return {Condition::Status::absent, fmt::format("{} is not set", provider.key_variables.front())};
  }
  // Opening checks the key's form and the address, and sends nothing.
  provider.open_generator(context, any_model());
  return {.detail = fmt::format("{} is set, and was not tried", *set)};
}

Condition hub_token_condition(const Context& context) {
  if (!HubSettings::from_environment(context).token.empty()) return {.detail = "a token is set, and was not tried"};
  return {Condition::Status::absent, "HF_TOKEN is not set; only gated models need it"};
}

Condition model_condition(const Context& context, const ModelSpec& model, bool is_online) {
  if (provider_of(model).is_local) return cache_condition(is_online, [&] { return downloads_for(context, model); });
  provider_of(model).open_generator(context, model);
  return {.detail = "its settings are whole; it was not asked"};
}

Condition judge_condition(const Context& context, const JudgeKindRules& kind, const PanelOptions& judges,
                          bool is_online) {
  if (const ModelSpec* named = judges.model_for(kind.name)) return model_condition(context, *named, is_online);
  const bool runs_network = local_judging::spec_to_use(context, kind, judges.judge_for(kind.name).local).runs_network();
  if (runs_network && !runs_local_models(context)) return {Condition::Status::absent, "name one with --judge"};
  return cache_condition(is_online, [&] { return downloads_for_judge(context, kind.name, judges); });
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

}  // namespace evenhand::api
