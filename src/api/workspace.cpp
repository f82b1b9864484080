#include "api/workspace.hpp"

#include "api/ranges.hpp"

namespace evenhand::api {

Workspace::Workspace(Session& session, const Resources& resources)
    : Call(session),
      resources_(resources),
      store_(session.store_folder()),
      budget_(range::budget.checked(resources.budget)) {}

const DataFolder& Workspace::data() {
  if (!data_) {
    data_.emplace(context(), chosen_folder(context(), "--data", session().options().data, "EVENHAND_DATA",
                                           session().config().data));
  }
  return *data_;
}

Store& Workspace::store() { return store_ ? *store_ : store_.emplace(session().store_folder()); }

ModelSpec Workspace::model(const std::string& name) const {
  ModelSpec spec = session().config().model(context(), session().options().providers, name);
  spec.batch = resources_.batch;
  return spec;
}

Panel Workspace::panel(const JudgeOptions& judges, const RunInfo* earlier, const std::string& only_kind) {
  const Config& config = session().config();
  const JudgeChoices choices{.requested = judges.models,
                             .earlier = earlier,
                             .configured = config.judges,
                             .local_first = judges.local_first,
                             .configured_local_first = config.local_first,
                             .only_kind = only_kind,
                             .device = resources_.device,
                             .compute = compute_of(resources_),
                             .sample = range::judge_sample.checked(judges.sample),
                             .has_fast_judge = judges.has_fast_judge};
  const auto model_named = [this](const std::string& name) { return model(name); };
  return {context(), choose_judges(context(), choices, model_named), store(), budget_};
}

}  // namespace evenhand::api
