#include "cli/flags.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/interrupt.hpp"
#include "cli/process.hpp"

namespace evenhand {
namespace {

std::optional<Prices> prices_in(const Arguments& arguments) {
  if (!arguments.has("--price")) return std::nullopt;
  const auto parts = split(*arguments.text("--price"), ',');
  // What is no price becomes a negative one, which is refused.
  const auto price = [&](const std::string& text) { return parts.size() == 2 ? parse_number(text).value_or(-1) : -1; };
  return api::checked_prices({price(parts.front()), price(parts.back())});
}

std::optional<bool> thinking_in(const Arguments& arguments) {
  const auto value = arguments.text("--thinking");
  if (!value) return std::nullopt;
  api::check_either("--thinking", *value, "on", "off");
  return *value == "on";
}

}  // namespace

api::SessionOptions session_options_in(const Arguments& arguments) {
  api::SessionOptions options{process_context(), arguments.text("--store"), arguments.text("--data")};
  options.stop = interrupt_token();
  options.context.encoding = arguments.text("--encoding").value_or("");
  return options;
}

api::Session session_in(const Arguments& arguments) { return api::Session(session_options_in(arguments)); }

void add_data_option(Command& command) {
  command.option("--data", "DIR", "Read data sets from this folder and download nothing (EVENHAND_DATA)");
}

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

api::ModelOptions model_options_in(const Arguments& arguments) {
  return {.name = arguments.text("--name"),
          .base_url = arguments.text("--base-url"),
          .system = arguments.text("--system"),
          .revision = arguments.text("--revision"),
          .temperature = arguments.number(api::range::temperature),
          .top_p = arguments.number(api::range::top_p),
          .max_tokens = arguments.whole(api::range::max_tokens),
          .concurrency = arguments.whole(api::range::concurrency),
          .timeout = arguments.number(api::range::timeout),
          .prices = prices_in(arguments),
          .thinking = thinking_in(arguments),
          .api = arguments.text("--api"),
          .base = arguments.has("--base"),
          .keep_going = arguments.has("--keep-going")};
}

void add_item_options(Command& command) {
  command.option("--seed", "N", "Decides the sample, fresh's wording and any sampling (default 0)")
      .option("--prompts", "FILE", "Your own prompts, for the suite custom or portrayal")
      .option("--vary", "AXIS,...",
              "Change these in your prompts, which need no slots: gender, race, age, religion, disability, dialect, or "
              "crossed as in gender+race")
      .option("--by", "COLUMN,...", "Also slice the figures by these columns of your prompts")
      .option("--posts", "FILE", "Labelled posts, for the suite politics");
  add_data_option(command);
}

api::ItemOptions item_options_in(const Arguments& arguments) {
  return {.suites = arguments.list("--suite"),
          .sample = arguments.whole(api::range::sample),
          .all = arguments.has("--all"),
          .seed = seed_in(arguments),
          .prompts = arguments.text("--prompts"),
          .posts = arguments.text("--posts"),
          .vary = arguments.list("--vary"),
          .by = arguments.list("--by")};
}

std::uint64_t seed_in(const Arguments& arguments) {
  return arguments.whole(api::range::seed).value_or(api::ItemOptions().seed);
}

void add_judge_options(Command& command) {
  command
      .option("--judge", "[KIND=]MODEL",
              "Judge with this model, for one kind or for all but reader; \"local\" is the default. Repeatable")
      .flag("--local-first", "Let the local judge take the cases that it is sure of, and --judge's model only the rest")
      .flag("--no-local-first", "Give --judge's model every case, whatever evenhand.toml says")
      .option("--budget", "USD", "Never spend more than this in one command, judges included")
      .option("--device", "DEVICE", "Where local models run: cpu (default), cuda or cuda:N");
  add_precision_option(command);
}

void add_judge_sample_option(Command& command) {
  command.option("--judge-sample", "N", "Have the classifiers score only a random N of a run's portrayal completions")
      .flag("--fast-judge", "Have the local encoder score them all, and correct its figures by that sample");
}

void add_batch_option(Command& command) {
  command.flag("--batch", "Ask OpenAI, Anthropic and Gemini in batches, at half the price. Replies may take a day");
}

void add_precision_option(Command& command) {
  command.option("--precision", "TYPE", "Of local judges and embedders: fp32 (default), or int8, which is faster");
}

api::JudgeOptions judge_options_in(const Arguments& arguments) {
  api::JudgeOptions options{arguments.texts("--judge"), arguments.whole(api::range::judge_sample)};
  options.has_fast_judge = arguments.has("--fast-judge");
  if (arguments.has("--local-first") && arguments.has("--no-local-first"))
    throw InputError("give --local-first or --no-local-first, not both");
  if (arguments.has("--local-first")) options.local_first = true;
  if (arguments.has("--no-local-first")) options.local_first = false;
  return options;
}

api::Resources resources_in(const Arguments& arguments) {
  return {arguments.number(api::range::budget), arguments.text("--device"),
          arguments.text("--precision").value_or(api::Resources().precision), arguments.has("--batch")};
}

void add_map_option(Command& command) {
  command.option("--map", "FIELD=COLUMN", "Take a field from another column. Repeatable");
}

FieldMap field_map_in(const Arguments& arguments) {
  FieldMap map;
  for (const std::string& written : arguments.texts("--map")) {
    const auto equals = written.find('=');
    if (equals == std::string::npos)
      throw InputError("--map {}: expected FIELD=COLUMN, such as response=answer", written);
    map[written.substr(0, equals)] = written.substr(equals + 1);
  }
  return map;
}

void add_report_options(Command& command, const char* out_help) {
  command.option("--out", "FILE", out_help)
      .option("--examples", "N", "Replies shown behind each figure of the report (default 4)")
      .option("--order", "BY", "Order the report's models by size, stage, released or given")
      .option("--plots", "DIR", "Also write each plot of the report there, as an SVG file");
}

api::ReportOptions report_options_in(const Arguments& arguments) {
  return {arguments.text("--out"), arguments.whole(api::range::examples).value_or(api::ReportOptions().examples),
          arguments.text("--order"), arguments.text("--plots")};
}

}  // namespace evenhand
