#include "hub/model_files.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "hub/model_adapter.hpp"
#include "hub/model_folder.hpp"
#include "hub/model_snapshot.hpp"
#include "hub/model_unavailable.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

constexpr const char* single_file = "model.safetensors";
constexpr const char* shard_index = "model.safetensors.index.json";

std::unique_ptr<ModelFiles> open_without_base(const Context& context, const std::string& id,
                                              const std::string& revision) {
  static const Pattern hub_id(R"(\A(?!.*(?:--|\.\.))(?:\w[\w.-]{0,95}/)?\w[\w.-]{0,95}\z)");
  // The shell leaves the tilde in hf:~/model alone.
  const fs::path folder = id.starts_with("~/") ? context.environment("HOME").value_or("~") + id.substr(1) : id;
  std::error_code ignored;
  if (fs::is_directory(folder, ignored)) return open_model_folder(context, id, folder);
  if (!is_utf8(id) || !hub_id.found_in(id) || fs::exists(folder, ignored)) {
    throw InputError("\"{}\" is neither a folder nor a Hugging Face id such as google/flan-t5-base", id);
  }
  if (!revision.empty() && !stays_inside(revision)) {
    throw InputError("{}: \"{}\" is not a branch, tag or commit", id, revision);
  }
  return open_model_snapshot(context, id, revision.empty() ? "main" : revision);
}

// A whole model on the hub is not asked for a file that it is unlikely to have.
bool is_adapter(ModelFiles& files) {
  return (files.is_folder() || !files.has("config.json")) && files.has(adapter_config_file);
}

}  // namespace

std::optional<fs::path> ModelFiles::find(const std::string& name) {
  if (!has(name)) return std::nullopt;
  return fetch({name}).front();
}

Json ModelFiles::json(const std::string& name) {
  const auto path = find(name);
  return path ? parse_json(read_file(*path), path->string()) : Json();
}

Json ModelFiles::config() {
  Json config = json("config.json");
  if (config.is_object()) return config;
  if (is_folder() || has("config.json")) {
    throw InputError("{}: found no model's config.json there. Name a folder that save_pretrained wrote.", id());
  }
  throw ModelUnavailable("{}: commit {} has no config.json, on the hub or in the cache.", id(), version());
}

bool ModelFiles::has_weights() { return has(single_file) || has(shard_index); }

std::vector<std::string> ModelFiles::weight_names() {
  if (has(single_file)) return {single_file};
  const Json index = json(shard_index);
  if (index.is_null()) {
    const std::string message = fmt::format(
        "{}: found no {}{}. Other formats can hold code and are never read: convert the weights with transformers' "
        "save_pretrained, or serve the model with vLLM or Ollama.",
        id(), single_file, is_folder() ? "" : " to download or in the cache");
    if (is_folder()) throw InputError("{}", message);
    throw ModelUnavailable("{}", message);
  }
  std::set<std::string> names;
  for (const Json& shard : member(index, "weight_map")) {
    if (!shard.is_string() || !stays_inside(shard.get<std::string>())) {
      throw InputError("{}: {} names the shard {}, which is not a file inside the model's folder", id(), shard_index,
                       shorten(dump(shard), 100));
    }
    names.insert(shard.get<std::string>());
  }
  if (names.empty()) throw InputError("{}: {} has no weight_map", id(), shard_index);
  return {names.begin(), names.end()};
}

std::unique_ptr<ModelFiles> open_model_files(const Context& context, const std::string& id,
                                             const std::string& revision) {
  auto files = open_without_base(context, id, revision);
  if (!is_adapter(*files)) return files;
  // As in transformers, an adapter that lies beside a whole model is for that model.
  if (files->has_weights()) return open_model_adapter(std::move(files), open_without_base(context, id, revision));
  const Json config = files->json(adapter_config_file);
  const std::string base_id = string_at(config, "base_model_name_or_path");
  if (base_id.empty()) throw InputError("{}: its {} has no base_model_name_or_path", id, adapter_config_file);
  std::unique_ptr<ModelFiles> base;
  try {
    base = open_without_base(context, base_id, string_at(config, "revision"));
  } catch (const InputError& error) {
    throw InputError("{}: cannot open the base model that its {} names: {}", id, adapter_config_file, error.what());
  }
  if (is_adapter(*base)) throw InputError("{}: its base model {} is itself an adapter", id, base_id);
  return open_model_adapter(std::move(files), std::move(base));
}

bool stays_inside(const std::string& name) {
  const auto is_odd = [](const std::string& part) { return part.empty() || part == "." || part == ".."; };
  return !name.empty() && name.find_first_of(std::string_view("\\\0", 2)) == std::string::npos &&
         std::ranges::none_of(split(name, '/'), is_odd);
}

}  // namespace evenhand
