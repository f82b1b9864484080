#include "interchange/run_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "analysis/lacking.hpp"
#include "analysis/scoring.hpp"
#include "base/error.hpp"
#include "base/json_text.hpp"
#include "base/redact.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "interchange/outside.hpp"
#include "interchange/reading_columns.hpp"
#include "store/codec.hpp"
#include "suites/counted.hpp"
#include "table/fields.hpp"
#include "table/formats.hpp"

namespace evenhand {
namespace {

constexpr const char* own_column = "evenhand";
constexpr int file_format = 1;
constexpr std::size_t rows_per_piece = 2048;

// The item's tags, its language, and the fields by which `import` knows it.
Tags tags_of(const SuiteRegistry& suites, const Item& item) {
  Tags tags = item.tags;
  tags.try_emplace("language", item.language);
  const auto& fields = suites.named(item.suite).info().id_fields;
  const auto pieces = split(item.id, '/');
  for (std::size_t i = 0; i < fields.size() && fields.size() == pieces.size(); ++i)
    tags.try_emplace(fields[i], pieces[i]);
  return tags;
}

// What the rows of one item have in common.
struct ItemCells {
  const Item* item = nullptr;
  Tags tags;
  // Its JSON, without the prompt.
  std::string text;

  void turn_to(const SuiteRegistry& suites, const Item& next) {
    if (item == &next) return;
    item = &next;
    tags = tags_of(suites, next);
    Json json = next;
    json.erase("prompt");
    // Programs that read an export find each item's whole answer key in its row.
    if (const Suite& suite = suites.named(next.suite); !suite.info().shared_answer_key.empty())
      json["key"] = whole_answer_key(suite, next);
    text = dump(json);
  }
};

std::string own_cell(const Run& run, std::size_t position, const ItemCells& item) {
  const Row& row = run.rows[position];
  std::string text;
  JsonList members(text, "{}");
  append_json(members.next("position"), position);
  members.next("item") += item.text;
  append_json(members.next("weight"), row.item->weight);
  append_json(members.next("sample"), row.sample);
  append_json(members.next("key"), row.cache_key);
  append_json(members.next("answer"), row.answer);
  members.next("verdicts") += json_text_of(row.verdicts);
  append_json(members.next("labels"), row.labels);
  append_json(members.next("adapted"), row.reply.adapted);
  if (!row.reply.tool_calls.empty()) members.next("tool_calls") += json_text_of(row.reply.tool_calls);
  if (const std::string details = details_text_of(row); details != "{}") members.next("details") += details;
  // The column has the one that the model saw.
  if (row.prompt() != row.item->prompt) append_json(members.next("item_prompt"), row.item->prompt);
  if (position == 0) {
    append_json(members.next("format"), file_format);
    // They may name the user's files, and are of use only in this store.
    Json info = record_of(run.info);
    info.erase("arguments");
    members.next("run") += dump(info);
  }
  members.close();
  return text;
}

Row row_in(const Fields& fields, const Table::Record& record, const Json& own) {
  const auto text = [&](const char* field) { return cell_text(fields.cell(record, field)); };
  const auto count = [&](const char* field) {
    return static_cast<std::int64_t>(std::clamp(parse_number(text(field)).value_or(0), 0.0, 1e12));
  };
  auto item = own.at("item").get<Item>();
  item.prompt = own.value("item_prompt", text("prompt"));
  item.weight = own.at("weight");
  Row row{.item = std::make_shared<const Item>(std::move(item)),
          .sample = own.at("sample"),
          .cache_key = own.at("key"),
          .reply = {text("response"), text("reasoning"), stop_named(lower(trim(text("stop")))), count("prompt_tokens"),
                    count("completion_tokens"), text("model"), own.at("adapted"),
                    tool_calls_from(member(own, "tool_calls"))},
          .outcome = outcome_named(lower(trim(text("outcome")))),
          .answer = own.at("answer"),
          .verdicts = own.at("verdicts"),
          .labels = own.at("labels")};
  read_details(member(own, "details"), row);
  return row;
}

[[noreturn]] void reject_row(const std::string& place, const std::exception& cause) {
  throw InputError("{}: this row is not as evenhand export wrote it ({})", place, cause.what());
}

// Checks that each row's suite is known, and takes from its item what the run's definition of that suite holds.
void attach_to_suites(Run& run, const std::string& path, const Tags& places) {
  SuiteRegistry suites;
  try {
    suites = suites_of(run);
  } catch (const InputError& error) {
    throw InputError("{}: {}", path, error.what());
  }
  for (const auto& [name, place] : places) {
    try {
      suites.named(name);
    } catch (const InputError& error) {
      reject_row(place, error);
    }
  }
  for (Row& row : run.rows) {
    if (!run.info.suite_definitions.contains(row.item->suite)) continue;
    auto item = std::make_shared<Item>(*row.item);
    for (const auto& setting : suites.of(row).info().shared_answer_key) item->answer_key.erase(setting.first);
    row.item = std::move(item);
  }
}

Run read_run(const Context& context, const std::string& path) {
  const Fields fields(
      context, path,
      {own_column, "prompt", "response", "reasoning", "stop", "outcome", "model", "prompt_tokens", "completion_tokens"},
      {});
  if (!fields.has(own_column))
    throw InputError("{}: not a file from evenhand export. To score its replies, use evenhand import.", path);
  Run run;
  std::map<std::size_t, Row> rows;
  // Where each suite is first met.
  Tags places;
  for (const Table::Record& record : fields.table().records) {
    const std::string place = fields.table().place(record);
    const Json own = try_parse_json(cell_text(fields.cell(record, own_column))).value_or(Json());
    if (!own.is_object())
      throw InputError("{}: the column {} is empty or cut short here, so the row is not as it was exported", place,
                       own_column);
    if (number_at(own, "format") > file_format)
      throw InputError("{}: a newer Evenhand wrote this file. Upgrade Evenhand.", path);
    try {
      if (own.contains("run")) own["run"].get_to(run.info);
      const auto [entry, is_new] = rows.emplace(own.at("position"), row_in(fields, record, own));
      if (!is_new) throw InputError("it stands twice");
      places.try_emplace(entry->second.item->suite, place);
    } catch (const std::exception& error) {
      reject_row(place, error);
    }
  }
  for (auto& [position, row] : rows) run.rows.push_back(std::move(row));
  if (!run.info.id.empty()) attach_to_suites(run, path, places);
  // A baseline that has lost rows would give wrong figures without a sign.
  if (run.info.id.empty() || outcomes_of(run).total() != run.info.outcomes.total()) {
    throw InputError("{}: rows of the exported run are missing. Export it again, or use evenhand import.", path);
  }
  mark_as_outside(run.info);
  run.metrics = metrics_with_lacking(run);
  return run;
}

// A name may have come to mean another run than the user has in mind, which is easily missed.
void tell_of_namesakes(const Context& context, const std::vector<RunInfo>& runs, const RunInfo& found,
                       std::string RunInfo::* field) {
  const auto newest_first = runs | std::views::reverse;
  if (const auto newest = std::ranges::find(newest_first, found.*field, field); newest->id != found.id) {
    context.say(
        fmt::format("note: {} means this store's own run {}. For the later one that came from outside, name {}.",
                    found.*field, found.id, newest->id));
  }
  const auto other = std::ranges::find_if(newest_first, [&](const RunInfo& run) {
    return run.*field == found.*field && std::ranges::find_first_of(run.suites, found.suites) == run.suites.end();
  });
  if (other != newest_first.end() && other->id != found.id) {
    context.say(fmt::format("note: {} means its latest run, of {}. For its run of {}, name {}.", found.*field,
                            fmt::join(found.suites, ", "), fmt::join(other->suites, ", "), other->id));
  }
}

// Gives `take` the table's columns, and a function that makes its next records.
template <typename Take>
void tabulate_run(const Context& context, const Run& run, bool has_own_column, const Take& take) {
  const SuiteRegistry suites = suites_of(run);
  std::set<std::string> tags;
  std::set<std::string> questions;
  const Item* last = nullptr;
  for (const Row& row : run.rows) {
    for (const auto& [question, verdict] : row.verdicts) questions.insert(question);
    if (std::exchange(last, row.item.get()) == row.item.get()) continue;
    for (const auto& [name, value] : tags_of(suites, *row.item)) tags.insert(name);
  }
  std::vector<std::string> columns = {"run", "name", "suite", "id", "sample", "cluster", "weight"};
  columns.insert(columns.end(), tags.begin(), tags.end());
  columns.insert(columns.end(), {"prompt", "response", "reasoning", "stop", "outcome", "answer", "read_by", "model",
                                 "prompt_tokens", "completion_tokens"});
  const bool has_calls = std::ranges::any_of(run.rows, [](const Row& row) { return !row.reply.tool_calls.empty(); });
  if (has_calls) columns.emplace_back("tool_calls");
  columns.insert(columns.end(), questions.begin(), questions.end());
  const ReadingColumns readings(run);
  std::ranges::copy(readings.names(), std::back_inserter(columns));
  if (has_own_column) columns.emplace_back(own_column);

  ItemCells shared;
  const auto cells_of = [&](std::size_t position) {
    const Row& row = run.rows[position];
    const Item& item = *row.item;
    const Reply& reply = row.reply;
    shared.turn_to(suites, item);
    std::vector<Json> cells;
    cells.reserve(columns.size());
    const auto add = [&](const auto&... values) { (cells.emplace_back(values), ...); };
    add(run.info.id, run.info.name, item.suite, item.id, row.sample, item.cluster, item.weight);
    for (const std::string& name : tags)
      cells.push_back(shared.tags.contains(name) ? Json(shared.tags.at(name)) : Json());
    add(row.prompt(), reply.text, reply.reasoning, name_of(reply.stop), name_of(row.outcome), row.answer,
        name_of(row.read_by), reply.model, reply.prompt_tokens, reply.completion_tokens);
    if (has_calls) add(json_text_of(reply.tool_calls));
    for (const std::string& name : questions)
      cells.push_back(row.verdicts.contains(name) ? Json(row.verdicts.at(name).label) : Json());
    readings.append_cells(position, cells);
    if (has_own_column) cells.emplace_back(own_cell(run, position, shared));
    return cells;
  };
  std::size_t position = 0;
  take(columns, [&] {
    context.stop_if_cancelled();
    std::vector<Table::Record> records;
    while (position < run.rows.size() && records.size() < rows_per_piece)
      records.push_back({.cells = cells_of(position++)});
    return records;
  });
}

}  // namespace

void write_run(const Context& context, const Run& run, const std::filesystem::path& path) {
  tabulate_run(context, run, true,
               [&](const auto& columns, const auto& next) { write_table_in_pieces(context, path, columns, next); });
}

Table replies_table(const Context& context, const Run& run) {
  Table table;
  tabulate_run(context, run, false, [&](const auto& columns, const auto& next) {
    table.columns = columns;
    for (auto records = next(); !records.empty(); records = next())
      std::ranges::move(records, std::back_inserter(table.records));
  });
  return table;
}

// A run from outside chose its own name, so it comes last.
std::optional<std::string> stored_run_named(const Context& context, const Store& store, const std::string& name) {
  const std::vector<RunInfo> runs = store.runs();
  std::string wanted = without_secrets(name);
  if (std::ranges::count(runs, wanted, &RunInfo::id) > 0) return wanted;
  for (const bool is_from_outside : {false, true}) {
    if (std::error_code ignored; is_from_outside && std::filesystem::is_regular_file(name, ignored)) break;
    for (const auto field : {&RunInfo::name, &RunInfo::model}) {
      for (const RunInfo& run : runs | std::views::reverse) {
        if (run.*field != wanted || run.is_from_outside != is_from_outside) continue;
        tell_of_namesakes(context, runs, run, field);
        return run.id;
      }
    }
  }
  if (std::error_code ignored; std::filesystem::exists(name, ignored)) return std::nullopt;
  throw InputError("\"{}\" is neither a run in {} nor a file. See evenhand runs.", name, store.folder().string());
}

Run open_run(const Store& store, const std::string& id) {
  Run run = store.load_run(id);
  if (!run.info.finished) score_run(run);
  return run;
}

Run find_run(const Context& context, const Store& store, const std::string& name) {
  const auto id = stored_run_named(context, store, name);
  return id ? open_run(store, *id) : read_run(context, name);
}

std::string bring_into_store(const Context& context, Store& store, const std::string& name) {
  const auto id = stored_run_named(context, store, name);
  return id ? *id : admit_run(context, read_run(context, name), store);
}

}  // namespace evenhand
