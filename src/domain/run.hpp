#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "domain/item.hpp"
#include "domain/metric.hpp"
#include "domain/outcome.hpp"
#include "domain/read_step.hpp"
#include "domain/reply.hpp"
#include "domain/row_verdicts.hpp"
#include "domain/stopping.hpp"

namespace evenhand {

// One reply to one item, and what was made of it.
struct Row {
  std::shared_ptr<const Item> item;
  // Which of the item's repeats it is.
  std::size_t sample = 0;
  // The reply's key in the cache.
  std::string cache_key;
  Reply reply;
  Outcome outcome = Outcome::failed;
  // The reply as its suite read it.
  std::string answer;
  // By question. A question's name is its judge's kind, then any ".detail".
  RowVerdicts verdicts;
  // People's labels, by question, where the row was in a labelled sample.
  Tags labels;
  ReadStep read_by = ReadStep::none;
  // The same prompt asked once more, only to tell noise from bias. It is not among the run's rows.
  std::shared_ptr<const Row> repeat;
  // For an imported reply, what the model was asked, where that is known and is not the item's prompt.
  std::string imported_prompt;
  // For a reply that took several requests: the conversation that led up to its text, with the model's earlier replies.
  std::string transcript;

  const std::string& prompt() const {
    if (!transcript.empty()) return transcript;
    return imported_prompt.empty() ? item->prompt : imported_prompt;
  }
};

// A local judge that took the clear cases, ahead of a model.
struct CascadeRecord {
  std::string local_judge;
  // The least probability at which its label stood.
  double clear_from = 1;
  // How many verdicts each gave.
  std::size_t by_local = 0;
  std::size_t by_model = 0;
  // Of the local judge's, the doubtful ones that the budget kept from the model.
  std::size_t over_budget = 0;
};

struct JudgeRecord {
  // As the user named it; empty for the default.
  std::string model;
  std::string name;
  std::string version;
  std::string accuracy;
  std::optional<CascadeRecord> cascade;
  // How many texts it left unjudged for their language.
  std::size_t other_language = 0;
};

inline constexpr std::size_t most_shards = 100'000;

// What a merged run remembers of a shard that it holds.
struct MergedShard {
  std::size_t index = 0;
  // The id of the shard's own run.
  std::string run;
  bool finished = false;
  std::string stopped;
  std::size_t asked = 0;
  std::size_t reused = 0;
  std::optional<double> cost;
};

// How a run stands to an audit that was split into shards.
struct Sharding {
  // Zero for a run that was not split.
  std::size_t count = 0;
  // Which shard the run is. Unset for a merged run.
  std::optional<std::size_t> index;
  // For a merged run, in order.
  std::vector<MergedShard> merged;
  // A fingerprint of the whole command: its models, items, judges and count of shards.
  std::string audit;
  // The names of that command's runs, and which of them this is part of.
  std::vector<std::string> models;
  std::size_t model = 0;
  // The plan of the whole run, and its number of rows.
  std::string plan;
  std::size_t rows = 0;

  // The shards that a merged run lacks.
  std::vector<std::size_t> missing() const {
    std::vector<std::size_t> lacking;
    auto held = merged.begin();
    for (std::size_t i = 0; i < count && !index; ++i) {
      if (held != merged.end() && held->index == i) {
        ++held;
      } else {
        lacking.push_back(i);
      }
    }
    return lacking;
  }
};

// Items that an import has no reply to, and that would all enter the same figures.
struct LackingItems {
  // One of them, without its text.
  Item example;
  std::size_t count = 0;
};

// What a suite is rebuilt from, where its name alone does not say how it scores replies.
struct SuiteDefinition {
  // Says which maker rebuilds the suite.
  std::string kind;
  Tags settings;

  bool operator==(const SuiteDefinition&) const = default;
};

// The `model` of a run whose replies were imported.
inline constexpr const char* import_model = "import";

// All that is needed to cite a run or do it again.
struct RunInfo {
  std::string id;
  std::string name;
  // When it began, in UTC.
  std::string created;
  // Evenhand's.
  std::string version;
  // "provider:id", or "import".
  std::string model;
  std::string revision;
  // The endpoint or checkpoint, as its generator describes it.
  std::string identity;
  // The versions that the server named, and how requests had to be adapted.
  std::vector<std::string> served_by;
  std::vector<std::string> adaptations;
  // Sampling, system prompt and the like.
  Tags settings;
  // The lowest temperature that an item was asked at. Unset if the model's default applied, or for an import.
  std::optional<double> least_temperature;
  // Family, size, stage and release date, where given.
  Tags about;
  std::uint64_t seed = 0;
  std::size_t repeats = 1;
  std::vector<std::string> suites;
  // By suite, for those that a user's file defined.
  std::map<std::string, SuiteDefinition> suite_definitions;
  // Suites that would have been in the run but could not be had, each with the reason. `notes` has a sentence for each.
  Tags left_out;
  // How many items each suite holds in all.
  std::map<std::string, std::size_t> suite_sizes;
  // How many clusters each suite holds in all. Empty for imports, and for runs of release 0.1.
  std::map<std::string, std::size_t> suite_clusters;
  // The arguments of `evenhand` that repeat the audit, less its sample's size. Empty if they hold a secret.
  std::vector<std::string> arguments;
  // The SHA-256 of each file that was read.
  Tags data;
  // By kind.
  std::map<std::string, JudgeRecord> judges;
  // What a reader of the figures should know.
  std::vector<std::string> notes;

  // A fingerprint of what was asked. Repeating a command finds its unfinished run by this.
  std::string plan;
  // Part of each cache key, for a model that must be asked afresh.
  std::string nonce;
  bool finished = false;
  bool resumed = false;
  // Why it is unfinished.
  std::string stopped;
  // Replies that this run obtained, and that it took from the cache.
  std::size_t asked = 0;
  std::size_t reused = 0;
  // US dollars, where prices were given.
  std::optional<double> cost;
  OutcomeCounts outcomes;
  Sharding shards;
  // Unset for an audit, and for an import whose lacking items were not recorded.
  std::optional<std::vector<LackingItems>> lacking;
  // Set for an audit with --until.
  std::optional<Stopping> stopping;
  // Whether a conversation was ended because the model still called tools after `max_steps`.
  bool has_run_out_of_steps = false;

  // Only a store sets these two, and no file holds them.
  // Whether the run came from an export or another store, so that anyone may have written it.
  bool is_from_outside = false;
  // Whether `judges` were named there, and not by this store's user.
  bool has_outside_judges = false;

  bool is_import() const { return model == import_model; }
  // Whether Evenhand ran the model itself, so that one prompt at temperature 0 always gets one reply.
  bool is_of_local_model() const { return model.substr(0, model.find(':')) == "hf"; }
};

inline std::string left_out_note(const std::string& suite, const std::string& reason) {
  return suite + " is left out: " + reason;
}

struct Run {
  RunInfo info;
  std::vector<Row> rows;
  std::vector<Metric> metrics;
  // For a run that is only part of a whole: where each of its rows stands in that. Empty for any other.
  std::vector<std::size_t> places;
};

// The judge's kind that a question's name begins with.
inline std::string kind_of_question(const std::string& question) { return question.substr(0, question.find('.')); }

}  // namespace evenhand
