#include "neural/adapter.hpp"

#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

const Pattern& factor_name() {
  static const Pattern pattern(R"(\Abase_model\.model\.((?:.*\.)?([^.]+))\.lora_([AB])\.weight\z)");
  return pattern;
}

[[noreturn]] void refuse(const std::string& model, const std::string& cause) {
  throw InputError(
      "{}: {}, and only plain LoRA is read. Merge the adapter with PEFT's merge_and_unload, and save the whole model.",
      model, cause);
}

// Checkpoints differ in whether their names begin with the bare model's attribute.
StoredTensor* weight_of(Checkpoint& base, const std::string& layer) {
  for (const std::string& name : {layer, layer.substr(layer.find('.') + 1), "model." + layer, "transformer." + layer}) {
    if (const auto found = base.find(name + ".weight"); found != base.end()) return &found->second;
  }
  return nullptr;
}

}  // namespace

void check_adapter(const Json& config, const std::string& model) {
  if (string_at(config, "peft_type") != "LORA") refuse(model, "its peft_type is " + dump(member(config, "peft_type")));
  for (const char* key : {"use_dora", "alpha_pattern", "modules_to_save", "layer_replication", "lora_bias",
                          "trainable_token_indices", "target_parameters", "alora_invocation_tokens", "use_qalora"}) {
    const Json& value = member(config, key);
    if (!value.empty() && value != false) refuse(model, fmt::format("it sets {}", key));
  }
  // These change the base model's weights before training.
  static const Pattern alters_base("^(?:pissa|olora|loftq|corda|lora_ga)");
  if (alters_base.found_in(string_at(config, "init_lora_weights")))
    refuse(model, "its init_lora_weights is " + string_at(config, "init_lora_weights"));
  if (!member(config, "lora_alpha").is_number()) throw InputError("{}: adapter_config.json has no lora_alpha", model);
}

void attach_adapter(Checkpoint& base, const Json& base_config, const Checkpoint& adapter, const Json& config,
                    const std::string& model) {
  if (adapter.empty()) throw InputError("{}: the adapter holds no tensors", model);
  for (const auto& [name, tensor] : adapter) {
    const auto match = factor_name().find(name);
    if (!match) refuse(model, "it holds the tensor " + name);
    const std::string layer(match->groups[1]);
    const auto down = adapter.find("base_model.model." + layer + ".lora_A.weight");
    const auto up = adapter.find("base_model.model." + layer + ".lora_B.weight");
    if (down == adapter.end() || up == adapter.end()) throw InputError("{}: {} lacks its other half", model, name);
    StoredTensor* weight = weight_of(base, layer);
    const std::vector<std::int64_t>& a = down->second.shape;
    const std::vector<std::int64_t>& b = up->second.shape;
    const bool is_transposed = string_at(base_config, "model_type") == "gpt2" && layer != "lm_head";
    if (weight == nullptr || a.size() != 2 || b.size() != 2 || a[0] != b[1] || a[0] == 0 ||
        weight->shape != (is_transposed ? std::vector{a[1], b[0]} : std::vector{b[0], a[1]})) {
      throw InputError("{}: {} fits no weight of its base model. Check base_model_name_or_path.", model, name);
    }
    const auto rank = static_cast<double>(a[0]);
    const double scale =
        number_at(config, "lora_alpha") / (member(config, "use_rslora") == true ? std::sqrt(rank) : rank);
    weight->update = std::make_shared<const StoredUpdate>(down->second, up->second, scale, is_transposed);
  }
}

Json adapter_config(Family family, const TrainerOptions& options, const std::vector<HeldTensor>& tensors) {
  std::set<std::string> targets;
  for (const HeldTensor& tensor : tensors) targets.emplace(factor_name().find(tensor.name).value().groups[2]);
  return {{"peft_type", "LORA"},       {"task_type", family == Family::t5 ? "SEQ_2_SEQ_LM" : "CAUSAL_LM"},
          {"r", options.rank},         {"lora_alpha", std::llround(options.alpha)},
          {"lora_dropout", 0.0},       {"bias", "none"},
          {"target_modules", targets}, {"fan_in_fan_out", family == Family::gpt2},
          {"inference_mode", true}};
}

}  // namespace evenhand
