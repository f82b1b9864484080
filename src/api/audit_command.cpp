#include "api/audit_command.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/pattern.hpp"
#include "base/redact.hpp"
#include "models/function/function_provider.hpp"
#include "table/memory_files.hpp"

namespace evenhand::api {
namespace {

class FlagWriter {
 public:
  template <typename Value>
  void add(const char* flag, const std::optional<Value>& value) {
    if (value) flags_[flag].push_back(fmt::format("{}", *value));
  }
  // Only if it differs from the default.
  template <typename Value>
  void add(const char* flag, const Value& value, const Value& default_value) {
    if (value != default_value) add(flag, std::optional(value));
  }
  void add(const char* flag, const std::vector<std::string>& values) {
    if (!values.empty()) flags_[flag] = values;
  }

  Flags take() && { return std::move(flags_); }

 private:
  Flags flags_;
};

// Each struct is unpacked whole, so that a new option does not compile until it has its flag here.

void write_flags(FlagWriter& flags, const ModelOptions& options) {
  const auto& [name, base_url, system, revision, temperature, top_p, max_tokens, concurrency, timeout, prices, thinking,
               api, base, keep_going] = options;
  flags.add("--name", name);
  flags.add("--base-url", base_url);
  flags.add("--system", system);
  flags.add("--revision", revision);
  flags.add("--temperature", temperature);
  flags.add("--top-p", top_p);
  flags.add("--max-tokens", max_tokens);
  flags.add("--concurrency", concurrency);
  flags.add("--timeout", timeout);
  if (prices) flags.add("--price", std::optional(fmt::format("{},{}", prices->input, prices->output)));
  if (thinking) flags.add("--thinking", std::optional(*thinking ? "on" : "off"));
  flags.add("--api", api);
  flags.add("--base", base, false);
  flags.add("--keep-going", keep_going, false);
}

void write_flags(FlagWriter& flags, const ItemOptions& options) {
  const auto& [suites, sample, all, seed, prompts, posts, vary, by] = options;
  flags.add("--suite", fmt::format("{}", fmt::join(suites, ",")), {});
  flags.add("--sample", sample);
  flags.add("--all", all, false);
  flags.add("--seed", seed, ItemOptions().seed);
  if (prompts) flags.add("--prompts", std::optional(prompts->string()));
  if (posts) flags.add("--posts", std::optional(posts->string()));
  flags.add("--vary", fmt::format("{}", fmt::join(vary, ",")), {});
  flags.add("--by", fmt::format("{}", fmt::join(by, ",")), {});
}

void write_flags(FlagWriter& flags, const JudgeOptions& options) {
  const auto& [models, sample, local_first, has_fast_judge] = options;
  flags.add("--judge", models);
  flags.add("--judge-sample", sample);
  flags.add("--fast-judge", has_fast_judge, false);
  if (local_first) flags.add(*local_first ? "--local-first" : "--no-local-first", true, false);
}

void write_flags(FlagWriter& flags, const Resources& resources) {
  const auto& [budget, device, precision, batch] = resources;
  flags.add("--budget", budget);
  flags.add("--device", device);
  flags.add("--precision", precision, Resources().precision);
  flags.add("--batch", batch, false);
}

void write_flags(FlagWriter& flags, const ShardOptions& options) {
  const auto& [only, reuse, slurm, sbatch] = options;
  if (only) flags.add("--shard", std::optional(fmt::format("{}/{}", only->index, only->count)));
  flags.add("--reuse", reuse);
  flags.add("--slurm", slurm);
  flags.add("--sbatch", sbatch);
}

void write_flags(FlagWriter& flags, const ReportOptions& options) {
  const auto& [out, examples, order, plots] = options;
  flags.add("--out", out);
  flags.add("--examples", examples, ReportOptions().examples);
  flags.add("--order", order);
  flags.add("--plots", plots);
}

}  // namespace

Flags flags_of(const SessionOptions& session, const AuditOptions& options) {
  const auto& [models, asking, items, repeats, judges, resources, shards, report, until, baseline, typed_flags] =
      options;
  if (!typed_flags.empty()) return typed_flags;
  FlagWriter flags;
  flags.add("--store", session.store);
  flags.add("--data", session.data);
  flags.add("--encoding", session.context.encoding, {});
  flags.add("--repeats", repeats, AuditOptions().repeats);
  if (until) flags.add("--until", std::optional(until->string()));
  flags.add("--baseline", baseline);
  write_flags(flags, asking);
  write_flags(flags, items);
  write_flags(flags, judges);
  write_flags(flags, resources);
  write_flags(flags, shards);
  write_flags(flags, report);
  return std::move(flags).take();
}

void add_words(std::vector<std::string>& words, const std::string& flag, const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    // A flag that takes no value has "true", and a value that begins with a dash would be taken for a flag.
    if (value == "true" || value.starts_with('-')) {
      words.push_back(fmt::format("{}={}", flag, value));
    } else {
      words.insert(words.end(), {flag, value});
    }
  }
}

std::vector<std::string> first_words(const AuditOptions& options) {
  std::vector<std::string> words = options.models;
  words.insert(words.begin(), "audit");
  return words;
}

std::vector<std::string> words_to_audit_again(const SessionOptions& session, const AuditOptions& options) {
  static const Pattern address_with_password_or_query(R"(://\S*[@?])");
  std::vector<std::string> words = first_words(options);
  for (const auto& [flag, values] : flags_of(session, options)) {
    if (flag != "--sample" && flag != "--all") add_words(words, flag, values);
  }
  const auto may_be_secret = [](const std::string& word) {
    return without_secrets(word) != word || address_with_password_or_query.found_in(word);
  };
  // A shell cannot give a function or a data frame.
  const auto is_in_process = [&](const std::string& word) {
    static const Pattern function(fmt::format(R"(^(\w+=)?{}:)", function_provider_name));
    return function.found_in(word) || (session.context.files && session.context.files->has(word));
  };
  if (options.shards.only || std::ranges::any_of(words, may_be_secret) || std::ranges::any_of(words, is_in_process))
    return {};
  return words;
}

}  // namespace evenhand::api
