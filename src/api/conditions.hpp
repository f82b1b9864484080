#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "api/doctor.hpp"
#include "hub/datasets.hpp"
#include "judges/panel.hpp"

// The doctor's checks, one for each kind of thing. They may also throw InputError for a problem.
namespace evenhand::api {

Condition module_condition(const Context& context, const std::string& name);
// `any_model` gives one of the provider's, and is called only if a key is set.
Condition key_condition(const Context& context, const Provider& provider, const std::function<ModelSpec()>& any_model);
Condition hub_token_condition(const Context& context);
Condition model_condition(const Context& context, const ModelSpec& model, bool is_online);
Condition judge_condition(const Context& context, const JudgeKindRules& kind, const PanelOptions& judges,
                          bool is_online);
Condition data_condition(const Dataset& set, const DataFolder& data, bool is_online);
// A cache need not be writable: it may be shared read-only, and still serve.
Condition disk_condition(const std::filesystem::path& folder, bool must_write);

}  // namespace evenhand::api
