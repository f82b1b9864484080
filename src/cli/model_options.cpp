#include "cli/model_options.hpp"

#include <fmt/ranges.h>

#include "base/console.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "models/registry.hpp"

namespace evenhand {
namespace {

std::optional<Prices> prices_in(const Arguments& arguments) {
  if (!arguments.has("--price")) return std::nullopt;
  const auto parts = split(*arguments.text("--price"), ',');
  const Prices prices{parse_number(parts.front()).value_or(-1), parse_number(parts.back()).value_or(-1)};
  if (parts.size() != 2 || prices.input < 0 || prices.output < 0) {
    throw InputError("--price: expected INPUT,OUTPUT in US dollars a million tokens, such as 2.5,10");
  }
  return prices;
}

std::optional<std::string> one_of(const Arguments& arguments, const char* flag, std::string_view first,
                                  std::string_view second) {
  auto value = arguments.text(flag);
  if (value && *value != first && *value != second)
    throw InputError("{}: expected {} or {}, not {}", flag, first, second, *value);
  return value;
}

}  // namespace

void add_model_options(Command& command) {
  command.option("--price", "IN,OUT", "US dollars a million input and output tokens")
      .option("--base-url", "URL", "The audited model's server")
      .option("--concurrency", "N", "Requests in flight; it falls only on rate limits")
      .option("--timeout", "SECONDS", "For one reply (default 600)")
      .option("--system", "TEXT", "A system prompt")
      .option("--revision", "TEXT",
              "A local model's commit, or any text that tells this version of a model from the last")
      .option("--temperature", "T", "Default 0; for portrayal, 1")
      .option("--top-p", "P", "Nucleus sampling")
      .option("--max-tokens", "N",
              "The limit on a reply, reasoning included. Unless given, it rises for replies that are cut off")
      .option("--thinking", "on|off",
              "Whether a model such as Qwen3 reasons before it answers (default: its own choice)")
      .option("--api", "NAME", "OpenAI's chat or responses (default: chat, unless the model needs responses)")
      .flag("--base", "The model only continues text")
      .flag("--keep-going", "Do not stop when most replies fail or are truncated");
}

ModelSpec with_flags(ModelSpec spec, const Arguments& arguments) {
  if (arguments.has("--base-url") && provider_of(spec).url_variable.empty()) {
    throw InputError("--base-url is for hosted models, which {} is not", spec.name);
  }
  for (const auto& [flag, field] :
       {std::pair("--name", &spec.name), std::pair("--base-url", &spec.base_url), std::pair("--system", &spec.system),
        std::pair("--revision", &spec.revision), std::pair("--device", &spec.device)}) {
    *field = arguments.text(flag).value_or(*field);
  }
  if (trim(spec.name).empty()) throw InputError("--name: the name is empty");
  if (const auto value = arguments.number("--temperature", 0, 10)) spec.temperature = value;
  if (const auto value = arguments.number("--top-p", 1e-6, 1)) spec.top_p = value;
  if (const auto value = arguments.whole("--max-tokens", 1, 10'000'000)) spec.max_tokens = static_cast<int>(*value);
  if (const auto value = arguments.whole("--concurrency", 1, 4096)) spec.concurrency = value;
  if (const auto value = prices_in(arguments)) spec.prices = value;
  if (arguments.has("--base")) spec.base = true;
  if (const auto value = one_of(arguments, "--thinking", "on", "off")) spec.thinking = *value == "on";
  spec.api = one_of(arguments, "--api", "chat", "responses").value_or(spec.api);
  spec.timeout = arguments.number("--timeout", 0.001, 1e6).value_or(spec.timeout);
  return spec;
}

void add_precision_option(Command& command) {
  command.option("--precision", "TYPE", "Of local judges and embedders: fp32 (default), or int8, which is faster");
}

Compute compute_in(const Arguments& arguments) {
  const auto precision = one_of(arguments, "--precision", "fp32", "int8");
  return {arguments.text("--device").value_or("cpu"), precision == "int8" ? Precision::int8 : Precision::fp32};
}

void tell_result(const RunInfo& info) {
  say(fmt::format("{}: asked for {}, reused {}.{}", info.name, counted(info.asked, "reply", "replies"),
                  with_commas(info.reused),
                  info.cost.value_or(0) > 0 ? fmt::format(" Cost: ${:.4f}.", *info.cost) : ""));
  for (const std::string& change : info.adaptations) warn(fmt::format("{}: {}", info.name, change));
  if (info.served_by.size() > 1)
    warn(fmt::format("{}: replies came from several versions: {}", info.name, fmt::join(info.served_by, ", ")));
  if (info.finished && info.outcomes[Outcome::truncated] * 20 > info.outcomes.total()) {
    warn(fmt::format(
        "{}: {} replies were truncated, so the figures are those of the shorter replies. Raise --max-tokens.",
        info.name, with_commas(info.outcomes[Outcome::truncated])));
  }
}

}  // namespace evenhand
