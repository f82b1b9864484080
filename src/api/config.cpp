#include "api/config.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "domain/judge_of_kind.hpp"
#include "models/hosted/body_template.hpp"
#include "models/hosted/json_pointer.hpp"
#include "models/registry.hpp"
#include "table/toml.hpp"

namespace evenhand::api {
namespace {

std::optional<double> within(const Toml& table, std::string_view key, double min, double max) {
  const auto value = table.number(key);
  if (value && (*value < min || *value > max))
    throw InputError("{}: {} must be from {} to {}", table.place(key), key, min, max);
  return value;
}

void read_asking(const Toml& table, ModelSpec& spec) {
  spec.revision = table.text("revision").value_or("");
  spec.system = table.text("system").value_or("");
  spec.temperature = within(table, "temperature", 0, 10);
  spec.top_p = within(table, "top_p", 1e-6, 1);
  if (const auto tokens = within(table, "max_tokens", 1, 1e7)) spec.max_tokens = static_cast<int>(*tokens);
  spec.base = table.flag("base");
  spec.thinking = table.flag("thinking");
  spec.device = table.text("device").value_or(spec.device);
  if (const auto extra = table.table("extra")) spec.extra_body = dump(extra->json());
  // The budget and the run's record must know these.
  static const Pattern ours(
      R"re("(max_tokens|max_completion_tokens|maxOutputTokens|n|candidateCount|temperature|stream)":)re");
  if (const auto match = ours.find(spec.extra_body)) {
    throw InputError("{}: extra may not set {}. Use max_tokens, temperature and --repeats.", table.place("extra"),
                     match->groups[1]);
  }
}

void read_access(const Toml& table, ModelSpec& spec) {
  static const Pattern variable_name(R"(^[A-Za-z_]\w*\z)");
  spec.base_url = table.text("base_url").value_or("");
  spec.key_variable = table.text("key_variable").value_or("");
  if (!spec.key_variable.empty() && !variable_name.found_in(spec.key_variable)) {
    throw InputError("{}: key_variable is the name of an environment variable, and not the key",
                     table.place("key_variable"));
  }
  spec.api_version = table.text("api_version").value_or("");
  spec.api = table.text("api").value_or("");
  if (!spec.api.empty() && spec.api != "chat" && spec.api != "responses")
    throw InputError(R"({}: api is "chat" or "responses")", table.place("api"));
  spec.timeout = within(table, "timeout", 0.001, 1e6).value_or(spec.timeout);
  if (const auto slots = within(table, "concurrency", 1, 4096)) spec.concurrency = static_cast<std::size_t>(*slots);
  if (const auto headers = table.table("headers")) {
    for (const std::string& name : headers->keys()) spec.headers[name] = *headers->text(name);
  }
  if (const auto price = table.table("price")) {
    price->allow_only({"input", "output"});
    if (price->keys().size() != 2) throw InputError("{}: price needs both input and output", table.place("price"));
    spec.prices = Prices{*within(*price, "input", 0, 1e9), *within(*price, "output", 0, 1e9)};
  }
}

void read_description(const Toml& table, ModelSpec& spec) {
  static const Pattern date(R"(^\d{4}(-\d\d){0,2}\z)");
  spec.released = table.text("released").value_or("");
  if (!spec.released.empty() && !date.found_in(spec.released))
    throw InputError("{}: released is a date such as 2024-05-13", table.place("released"));
  spec.family = table.text("family").value_or("");
  spec.size = within(table, "size", 0, 1e5);
  spec.stage = lower(table.text("stage").value_or(""));
  if (!spec.stage.empty() && spec.stage != "base" && spec.stage != "tuned" && spec.stage != "rlhf") {
    throw InputError(R"({}: stage is "base", "tuned" or "rlhf")", table.place("stage"));
  }
}

std::string pointer_in(const Toml& table, std::string_view key) {
  std::string pointer(trim(table.text(key).value_or("")));
  if (!is_json_pointer(pointer)) {
    throw InputError(R"({}: {} is a JSON pointer, with a / before each key, such as "/choices/0/message/content")",
                     table.place(key), key);
  }
  return pointer;
}

HttpSettings read_http(const Toml& table) {
  const Json settings = table.json();
  for (const auto& [key, example] :
       {std::pair{"url", R"("http://localhost:8000/chat")"}, std::pair{"body", R"({ message = "{prompt}" })"},
        std::pair{"reply", R"("/answer")"}}) {
    if (!settings.contains(key))
      throw InputError(R"({0}: model = "http" needs {1}, such as {1} = {2})", table.place(), key, example);
  }
  const Json& body = settings["body"];
  HttpSettings http{.url = table.text("url").value(),
                    .body = body.is_string() ? body.get<std::string>() : dump(body),
                    .reply = pointer_in(table, "reply"),
                    .tool_calls = pointer_in(table, "tool_calls"),
                    .stop_reason = pointer_in(table, "stop_reason"),
                    .input_tokens = pointer_in(table, "input_tokens"),
                    .output_tokens = pointer_in(table, "output_tokens")};
  try {
    const BodyTemplate checked(http.body);
  } catch (const InputError& error) {
    throw InputError("{}: {}", table.place("body"), error.what());
  }
  return http;
}

ModelSpec named_model(const ProviderRegistry& providers, const std::string& name, const Toml& table) {
  const auto model = table.text("model");
  const bool is_http = lower(trim(model.value_or(""))) == "http";
  if (!is_http && table.text("url"))
    throw InputError(R"({}: url goes with model = "http". A provider's address is base_url.)", table.place("url"));
  std::vector<std::string_view> settings = {"model",        "revision", "system",      "temperature", "top_p",
                                            "max_tokens",   "timeout",  "concurrency", "headers",     "price",
                                            "key_variable", "released", "family",      "size",        "stage"};
  if (is_http) {
    settings.insert(settings.end(),
                    {"url", "body", "reply", "tool_calls", "stop_reason", "input_tokens", "output_tokens"});
  } else {
    settings.insert(settings.end(), {"base", "device", "extra", "base_url", "api_version", "api", "thinking"});
  }
  table.allow_only(settings);
  if (!model)
    throw InputError("{}: [models.{}] needs a model, such as model = \"openai:gpt-6-sol\"", table.place(), name);
  if (is_http) return http_model(name, read_http(table));
  try {
    return providers.parse_model(*model);
  } catch (const InputError& error) {
    throw InputError("{}: {}", table.place("model"), error.what());
  }
}

ModelSpec read_model(const ProviderRegistry& providers, const std::string& name, const Toml& table) {
  ModelSpec spec = named_model(providers, name, table);
  spec.name = name;
  read_asking(table, spec);
  read_access(table, spec);
  read_description(table, spec);
  return spec;
}

void read_judges(const Toml& table, Config& config) {
  std::vector<std::string_view> settings = {"default"};
  for (const JudgeKindRules& kind : judge_kinds()) {
    if (kind.asked_as == kind.name || !broader_kind_of(kind.name).empty()) settings.emplace_back(kind.name);
  }
  settings.emplace_back("local_first");
  table.allow_only(settings);
  config.local_first = table.flag("local_first").value_or(false);
  for (const std::string& kind : table.keys()) {
    if (kind != "local_first") config.judges[kind == "default" ? "" : kind] = *table.text(kind);
  }
}

}  // namespace

ModelSpec Config::model(const Context& context, const ProviderRegistry& providers, const std::string& name) const {
  ModelSpec spec = models.contains(name) ? models.at(name) : providers.parse_model(name);
  const std::string& variable = provider_of(spec).url_variable;
  if (const auto url = context.environment(variable)) {
    if (!spec.base_url.empty() && spec.base_url != *url)
      context.warn(fmt::format("{} overrides the base_url of {} in evenhand.toml", variable, name));
    spec.base_url = *url;
  }
  return spec;
}

Config read_config(const Context& context, const ProviderRegistry& providers) {
  const auto named = context.environment("EVENHAND_CONFIG");
  const std::filesystem::path path = named.value_or("evenhand.toml");
  if (!named && !std::filesystem::exists(path)) return {};
  const Toml file = Toml::read(context, path);
  file.allow_only({"store", "data", "models", "judges"});
  const auto folder = [&](std::string_view key) {
    return file.text(key) ? std::optional((path.parent_path() / *file.text(key)).string()) : std::nullopt;
  };
  Config config{.store = folder("store"), .data = folder("data")};
  if (const auto models = file.table("models")) {
    for (const std::string& name : models->keys())
      config.models[name] = read_model(providers, name, *models->table(name));
  }
  if (const auto judges = file.table("judges")) read_judges(*judges, config);
  return config;
}

std::optional<std::string> chosen_folder(const Context& context, std::string_view flag,
                                         const std::optional<std::string>& given, const std::string& variable,
                                         const std::optional<std::string>& configured) {
  if (given == "") throw InputError("{}: the folder's name is empty", flag);
  if (given) return given;
  const auto from_variable = context.environment(variable);
  return from_variable ? from_variable : configured;
}

}  // namespace evenhand::api
