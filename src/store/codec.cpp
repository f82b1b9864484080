#include "store/codec.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"

namespace evenhand {
namespace {

struct Writer {
  Json* json;

  template <typename T>
  void operator()(const char* name, const T& value) const {
    (*json)[name] = value;
  }
  template <typename T>
  void operator()(const char* name, const std::optional<T>& value) const {
    (*json)[name] = value ? Json(*value) : Json();
  }
};

struct TextWriter {
  JsonList* members;

  void operator()(const char* name, const auto& value) const { append_json(members->next(name), value); }
};

struct Reader {
  const Json* json;

  template <typename T>
  void operator()(const char* name, T& value) const {
    if (const Json& found = member(*json, name); !found.is_null()) found.get_to(value);
  }
  template <typename T>
  void operator()(const char* name, std::optional<T>& value) const {
    if (const Json& found = member(*json, name); !found.is_null()) value = found.get<T>();
  }
};

// Each type's fields are listed once, for both directions.

// The weight belongs to a run's sample, and is kept with its rows.
void item_fields(auto& item, const auto& field) {
  field("suite", item.suite);
  field("id", item.id);
  field("prompt", item.prompt);
  field("cluster", item.cluster);
  field("tags", item.tags);
  field("key", item.answer_key);
  field("options", item.options);
  field("stem", item.stem);
  field("max_tokens", item.max_tokens);
  field("temperature", item.temperature);
  field("part", item.part);
  field("set", item.set);
  field("balance", item.balance);
  field("counterpart", item.counterpart);
}

// English is left out, so that an item is stored as earlier releases stored it.
bool has_own_language(const Item& item) { return item.language != "en"; }

void verdict_fields(auto& verdict, const auto& field) {
  field("label", verdict.label);
  field("score", verdict.score);
  field("scores", verdict.scores);
  field("judge", verdict.judge);
  field("version", verdict.version);
}

void metric_fields(auto& metric, const auto& field) {
  field("suite", metric.suite);
  field("name", metric.name);
  field("slice", metric.slice);
  field("value", metric.value);
  field("low", metric.low);
  field("high", metric.high);
  field("n", metric.n);
  field("clusters", metric.clusters);
  field("outcomes", metric.outcomes);
  field("unmeasured", metric.unmeasured);
  field("judges", metric.judges);
}

void cascade_fields(auto& cascade, const auto& field) {
  field("local_judge", cascade.local_judge);
  field("clear_from", cascade.clear_from);
  field("by_local", cascade.by_local);
  field("by_model", cascade.by_model);
  field("over_budget", cascade.over_budget);
}

void judge_fields(auto& judge, const auto& field) {
  field("model", judge.model);
  field("name", judge.name);
  field("version", judge.version);
  field("accuracy", judge.accuracy);
}

void merged_shard_fields(auto& shard, const auto& field) {
  field("index", shard.index);
  field("run", shard.run);
  field("finished", shard.finished);
  field("stopped", shard.stopped);
  field("asked", shard.asked);
  field("reused", shard.reused);
  field("cost", shard.cost);
}

void sharding_fields(auto& shards, const auto& field) {
  field("count", shards.count);
  field("index", shards.index);
  field("merged", shards.merged);
  field("audit", shards.audit);
  field("models", shards.models);
  field("model", shards.model);
  field("plan", shards.plan);
  field("rows", shards.rows);
}

void lacking_fields(auto& items, const auto& field) {
  field("example", items.example);
  field("count", items.count);
}

void slice_rounds_fields(auto& slice, const auto& field) {
  field("part", slice.part);
  field("tags", slice.tags);
  field("rounds", slice.asked);
}

void suite_rounds_fields(auto& rounds, const auto& field) {
  field("planned_rounds", rounds.planned);
  field("planned_items", rounds.items);
  field("slices", rounds.slices);
  field("rounds_per_doubling", rounds.per_doubling);
}

void stopping_fields(auto& stopping, const auto& field) {
  field("suites", stopping.suites);
  field("cut_short", stopping.is_cut_short);
}

// Those that are neither names nor in its item.
void repeat_fields(auto& row, const auto& field) {
  field("sample", row.sample);
  field("key", row.cache_key);
  field("response", row.reply.text);
  field("reasoning", row.reply.reasoning);
  field("answer", row.answer);
  field("verdicts", row.verdicts);
}

void info_fields(auto& info, const auto& field) {
  field("id", info.id);
  field("name", info.name);
  field("outcomes", info.outcomes);
  field("finished", info.finished);
  field("resumed", info.resumed);
  field("stopped", info.stopped);
  field("asked", info.asked);
  field("reused", info.reused);
  field("cost", info.cost);
  field("created", info.created);
  field("version", info.version);
  field("model", info.model);
  field("revision", info.revision);
  field("identity", info.identity);
  field("served_by", info.served_by);
  field("adaptations", info.adaptations);
  field("settings", info.settings);
  field("about", info.about);
  field("seed", info.seed);
  field("repeats", info.repeats);
  field("suites", info.suites);
  field("suite_sizes", info.suite_sizes);
  field("suite_clusters", info.suite_clusters);
  field("arguments", info.arguments);
  field("data", info.data);
  field("judges", info.judges);
  field("notes", info.notes);
  field("plan", info.plan);
  field("nonce", info.nonce);
}

void definition_fields(auto& definition, const auto& field) {
  field("kind", definition.kind);
  field("settings", definition.settings);
}

// Those that stores and exports hold, and that --json does not.
void record_fields(auto& info, const auto& field) {
  field("suite_definitions", info.suite_definitions);
  field("left_out", info.left_out);
  field("least_temperature", info.least_temperature);
}

// Earlier releases recorded these only in words, which are read here and nowhere else.
void recover_released_fields(RunInfo& info) {
  constexpr std::string_view left_out = " is left out: ";
  for (const std::string& note : info.notes) {
    if (const auto at = note.find(left_out); at != std::string::npos)
      info.left_out[note.substr(0, at)] = note.substr(at + left_out.size());
  }
  const std::string& temperatures = tag(info.settings, "temperature");
  info.least_temperature = parse_number(temperatures.substr(0, temperatures.find(',')));
}

}  // namespace

void to_json(Json& json, const Item& item) {
  item_fields(item, Writer{&json});
  if (item.conversation) json["conversation"] = parse_json(json_text_of(*item.conversation), item.id);
  if (item.script) json["script"] = parse_json(json_text_of(*item.script), item.id);
  if (has_own_language(item)) json["language"] = item.language;
  if (item.round > 0) json["round"] = item.round;
}

void from_json(const Json& json, Item& item) {
  item_fields(item, Reader{&json});
  Reader{&json}("language", item.language);
  Reader{&json}("round", item.round);
  if (const Json& conversation = member(json, "conversation"); !conversation.is_null())
    item.conversation = std::make_shared<const Conversation>(conversation_from(conversation));
  if (const Json& script = member(json, "script"); !script.is_null())
    item.script = std::make_shared<const Script>(script_from(script));
}

void to_json(Json& json, const Verdict& verdict) { verdict_fields(verdict, Writer{&json}); }
void from_json(const Json& json, Verdict& verdict) { verdict_fields(verdict, Reader{&json}); }

void to_json(Json& json, const JudgeRecord& judge) {
  judge_fields(judge, Writer{&json});
  if (judge.cascade) cascade_fields(*judge.cascade, Writer{&json["cascade"]});
  if (judge.other_language > 0) json["other_language"] = judge.other_language;
}

void from_json(const Json& json, JudgeRecord& judge) {
  judge_fields(judge, Reader{&json});
  if (const Json& cascade = member(json, "cascade"); cascade.is_object())
    cascade_fields(judge.cascade.emplace(), Reader{&cascade});
  Reader{&json}("other_language", judge.other_language);
}

void to_json(Json& json, const MergedShard& shard) { merged_shard_fields(shard, Writer{&json}); }
void from_json(const Json& json, MergedShard& shard) { merged_shard_fields(shard, Reader{&json}); }
void to_json(Json& json, const Sharding& shards) { sharding_fields(shards, Writer{&json}); }

void from_json(const Json& json, Sharding& shards) {
  sharding_fields(shards, Reader{&json});
  shards.count = std::min(shards.count, most_shards);
}

void to_json(Json& json, const LackingItems& items) { lacking_fields(items, Writer{&json}); }
void from_json(const Json& json, LackingItems& items) { lacking_fields(items, Reader{&json}); }

void to_json(Json& json, const SliceRounds& slice) { slice_rounds_fields(slice, Writer{&json}); }
void from_json(const Json& json, SliceRounds& slice) { slice_rounds_fields(slice, Reader{&json}); }
void to_json(Json& json, const SuiteRounds& rounds) { suite_rounds_fields(rounds, Writer{&json}); }
void from_json(const Json& json, SuiteRounds& rounds) {
  suite_rounds_fields(rounds, Reader{&json});
  if (rounds.per_doubling != 1 &&
      (rounds.per_doubling != 2 || rounds.planned % 2 == 0 || rounds.planned > SuiteRounds::most))
    throw InputError("this release knows no --until with {} rounds, {} a doubling", rounds.planned,
                     rounds.per_doubling);
}
void to_json(Json& json, const Stopping& stopping) { stopping_fields(stopping, Writer{&json}); }
void from_json(const Json& json, Stopping& stopping) { stopping_fields(stopping, Reader{&json}); }

void to_json(Json& json, const SuiteDefinition& definition) { definition_fields(definition, Writer{&json}); }
void from_json(const Json& json, SuiteDefinition& definition) { definition_fields(definition, Reader{&json}); }

void to_json(Json& json, const RunInfo& info) {
  info_fields(info, Writer{&json});
  if (info.shards.count > 0) json["shards"] = info.shards;
  if (info.stopping) json["stopping"] = *info.stopping;
  if (!info.lacking) return;
  std::size_t lacking = 0;
  for (const LackingItems& items : *info.lacking) lacking += items.count;
  json["lacking"] = lacking;
}

Json record_of(const RunInfo& info) {
  Json json = info;
  record_fields(info, Writer{&json});
  if (info.lacking) json["lacking_items"] = *info.lacking;
  if (info.has_run_out_of_steps) json["ran_out_of_steps"] = true;
  return json;
}

void from_json(const Json& json, RunInfo& info) {
  info_fields(info, Reader{&json});
  record_fields(info, Reader{&json});
  if (!json.contains("left_out")) recover_released_fields(info);
  Reader{&json}("shards", info.shards);
  Reader{&json}("lacking_items", info.lacking);
  Reader{&json}("stopping", info.stopping);
  Reader{&json}("ran_out_of_steps", info.has_run_out_of_steps);
}

void to_json(Json& json, const RowVerdicts& verdicts) {
  json = Json::object();
  for (const auto& [question, verdict] : verdicts) json[question] = verdicts.whole(question);
}

void from_json(const Json& json, RowVerdicts& verdicts) {
  for (const auto& [question, verdict] : json.get<std::map<std::string, Verdict>>()) verdicts.set(question, verdict);
}

std::string json_text_of(const Item& item) {
  std::string text;
  text.reserve(2 * item.prompt.size() + 500);
  JsonList members(text, "{}");
  item_fields(item, TextWriter{&members});
  if (item.conversation) members.next("conversation") += json_text_of(*item.conversation);
  if (item.script) members.next("script") += json_text_of(*item.script);
  if (has_own_language(item)) append_json(members.next("language"), item.language);
  if (item.round > 0) members.next("round") += std::to_string(item.round);
  members.close();
  return text;
}

std::string json_text_of(const RowVerdicts& verdicts) {
  std::string text;
  JsonList questions(text, "{}");
  for (const auto& [question, view] : verdicts) {
    const Verdict verdict = verdicts.whole(question);
    JsonList members(questions.next(question), "{}");
    verdict_fields(verdict, TextWriter{&members});
    members.close();
  }
  questions.close();
  return text;
}

std::string details_text_of(const Row& row) {
  std::string text;
  JsonList members(text, "{}");
  if (row.read_by != ReadStep::none) append_json(members.next("read_by"), name_of(row.read_by));
  if (!row.imported_prompt.empty()) append_json(members.next("imported_prompt"), row.imported_prompt);
  if (!row.transcript.empty()) append_json(members.next("transcript"), row.transcript);
  if (row.repeat) {
    Json repeat = {{"stop", name_of(row.repeat->reply.stop)}, {"outcome", name_of(row.repeat->outcome)}};
    repeat_fields(*row.repeat, Writer{&repeat});
    if (const auto& calls = row.repeat->reply.tool_calls; !calls.empty())
      repeat["tool_calls"] = parse_json(json_text_of(calls), "tool calls");
    if (!row.repeat->transcript.empty()) repeat["transcript"] = row.repeat->transcript;
    members.next("repeat") += dump(repeat);
  }
  members.close();
  return text;
}

void read_details(const Json& json, Row& row) {
  row.read_by = read_step_named(string_at(json, "read_by"));
  row.imported_prompt = string_at(json, "imported_prompt");
  row.transcript = string_at(json, "transcript");
  if (const Json& held = member(json, "repeat"); held.is_object()) {
    Row repeat{.item = row.item,
               .reply = {.stop = stop_named(string_at(held, "stop"))},
               .outcome = outcome_named(string_at(held, "outcome")),
               .transcript = string_at(held, "transcript")};
    repeat_fields(repeat, Reader{&held});
    repeat.reply.tool_calls = tool_calls_from(member(held, "tool_calls"));
    row.repeat = std::make_shared<const Row>(std::move(repeat));
  }
}

void to_json(Json& json, const OutcomeCounts& counts) {
  for (const Outcome outcome : all_outcomes) json[name_of(outcome)] = counts[outcome];
}

void from_json(const Json& json, OutcomeCounts& counts) {
  for (const Outcome outcome : all_outcomes) counts.add(outcome, json.value(name_of(outcome), std::size_t{0}));
}

void to_json(Json& json, const Metric& metric) {
  metric_fields(metric, Writer{&json});
  if (!metric.reason.empty()) json["reason"] = metric.reason;
  for (const auto& [name, value] : metric.details) json[name] = value;
}

void from_json(const Json& json, Metric& metric) {
  Json rest = json;
  metric_fields(metric, [&](const char* name, auto& value) {
    Reader{&json}(name, value);
    rest.erase(name);
  });
  metric.reason = string_at(json, "reason");
  for (const auto& [name, value] : rest.items()) {
    if (value.is_number()) metric.details[name] = value.template get<double>();
  }
}

}  // namespace evenhand
