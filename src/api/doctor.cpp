#include "api/doctor.hpp"

#include <algorithm>
#include <functional>

#include "api/conditions.hpp"
#include "api/workspace.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "hub/model_hub.hpp"
#include "models/local/effort.hpp"
#include "suites/file/lookup.hpp"

namespace evenhand::api {
namespace {

// What `look` throws is a problem.
void examine(Diagnosis& diagnosis, const std::string& area, const std::string& name,
             const std::function<Condition()>& look) {
  Condition found{Condition::Status::problem};
  try {
    found = look();
  } catch (const InputError& error) {
    found.detail = error.what();
  } catch (const std::filesystem::filesystem_error& error) {
    found.detail = error.what();
  }
  diagnosis.entries.push_back({area, name, std::move(found)});
}

void examine_workspace(Diagnosis& diagnosis, Workspace& workspace, bool is_online) {
  const Context& context = workspace.context();
  for (const auto& entry : workspace.session().config().models) {
    examine(diagnosis, "models", entry.first,
            [&] { return model_condition(context, workspace.model(entry.first), is_online); });
  }
  for (const JudgeKindRules& kind : judge_kinds()) {
    // A second judge of another kind has no setting of its own, and the reader is needed by no suite.
    if (kind.asked_as != kind.name || kind.needs_options) continue;
    examine(diagnosis, "models", kind.name + " judge",
            [&] { return judge_condition(context, kind, workspace.panel({}).options(), is_online); });
  }
  for (const Dataset& set : known_datasets(workspace.session().options().suites))
    examine(diagnosis, "data", set.name, [&] { return data_condition(set, workspace.data(), is_online); });
  examine(diagnosis, "disk", "store", [&] { return disk_condition(workspace.store().folder(), true); });
}

}  // namespace

std::size_t Diagnosis::problems() const {
  return std::ranges::count_if(entries,
                               [](const Entry& entry) { return entry.condition.status == Condition::Status::problem; });
}

Diagnosis diagnose(SessionOptions session, const DoctorOptions& options) {
  if (!options.online) session.context.environment["HF_HUB_OFFLINE"] = "1";
  session.context.stop = session.stop.value_or(StopToken());
  const Context context(session.context);
  const ProviderRegistry& providers = session.providers;
  Diagnosis diagnosis;
  for (const std::string name : {"neural", "tokenizer", "parquet"})
    examine(diagnosis, "program", name, [&] { return module_condition(context, name); });
  std::optional<Session> opened;
  std::optional<Workspace> workspace;
  examine(diagnosis, "program", "settings, store", [&] {
    workspace.emplace(opened.emplace(session));
    return Condition{.detail = fmt::format("{} named, {} stored", counted(opened->config().models.size(), "model"),
                                           counted(workspace->store().runs().size(), "run"))};
  });
  const Config config = workspace ? opened->config() : Config();
  for (const auto& provider : providers.all()) {
    if (provider->key_variables.empty()) continue;
    examine(diagnosis, "keys", provider->name, [&] {
      return key_condition(context, *provider,
                           [&] { return config.model(context, providers, provider->name + ":model"); });
    });
  }
  examine(diagnosis, "keys", "hf", [&] { return hub_token_condition(context); });
  if (runs_local_models(context)) {
    examine(diagnosis, "models", default_model,
            [&] { return model_condition(context, providers.parse_model(default_model), options.online); });
  }
  if (workspace) examine_workspace(diagnosis, *workspace, options.online);
  examine(diagnosis, "disk", "models",
          [&] { return disk_condition(HubSettings::from_environment(context).cache, false); });
  examine(diagnosis, "disk", "data", [&] { return disk_condition(context.cache_home() / "evenhand", false); });
  return diagnosis;
}

Diagnosis Session::doctor(const DoctorOptions& options) {
  const Call call(*this);
  SessionOptions session = options_;
  session.stop = call.context().options().stop;
  return diagnose(std::move(session), options);
}

}  // namespace evenhand::api
