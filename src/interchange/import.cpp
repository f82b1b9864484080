#include "interchange/import.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <set>
#include <unordered_map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "interchange/import_matcher.hpp"
#include "interchange/logs/logs.hpp"
#include "interchange/logs/option_remapper.hpp"
#include "interchange/outside.hpp"
#include "models/stop_reasons.hpp"
#include "run/audit.hpp"
#include "suites/abilities.hpp"
#include "suites/registry.hpp"
#include "table/formats.hpp"

namespace evenhand {
namespace {

// The items that a file's rows describe themselves, for a suite that allows it.
class OwnItems {
 public:
  explicit OwnItems(const Suite& suite) : name_(suite.name()), importer_(suite.as<ImportsItems>()) {
    if (importer_ == nullptr) return;
    fields_ = importer_->import_fields();
    all_fields_ = importer_->optional_import_fields();
    all_fields_.insert(all_fields_.begin(), fields_.begin(), fields_.end());
  }

  // Those that a row needs to describe an item. Empty if the suite takes no such rows.
  const std::vector<std::string>& fields() const { return fields_; }
  // With those that it may have.
  const std::vector<std::string>& all_fields() const { return all_fields_; }
  bool empty() const { return by_id_.empty(); }

  // The row without its reply, and its item's number. `field` gives the text of each field.
  std::pair<std::size_t, Row> row_for(const std::function<std::string(const std::string&)>& field,
                                      const std::string& place) {
    Tags values = {{"prompt", valid_utf8(field("prompt"))}, {"row", std::to_string(++rows_)}};
    for (const std::string& name : all_fields_) values[name] = valid_utf8(field(name));
    Item item;
    try {
      item = importer_->item_from(values);
    } catch (const InputError& error) {
      throw InputError("{}: {}", place, error.what());
    }
    item.suite = name_;
    const auto [found, is_new] = by_id_.try_emplace(item.id, Use{.number = by_id_.size()});
    if (is_new) found->second.item = std::make_shared<Item>(std::move(item));
    return {found->second.number, {.item = found->second.item, .sample = found->second.rows++}};
  }

  void complete(const Item& usual) const {
    std::vector<Item*> items(by_id_.size());
    for (const auto& [id, use] : by_id_) items[use.number] = use.item.get();
    importer_->complete_items(items, usual);
  }

 private:
  struct Use {
    std::shared_ptr<Item> item;
    std::size_t number = 0;
    std::size_t rows = 0;
  };

  std::string name_;
  const ImportsItems* importer_;
  std::vector<std::string> fields_;
  std::vector<std::string> all_fields_;
  std::unordered_map<std::string, Use> by_id_;
  std::size_t rows_ = 0;
};

// A cell that is not JSON becomes a call with no name, so that it cannot pass for a reply without calls.
std::vector<ToolCall> calls_in_cell(const Json& cell) {
  const std::string text = cell_text(cell);
  if (trim(text).empty()) return {};
  return tool_calls_from(try_parse_json(text).value_or(Json(valid_utf8(text))));
}

Reply reply_in(const Fields& fields, const Table::Record& record) {
  const Json& response = fields.cell(record, "response");
  Reply reply{.text = valid_utf8(cell_text(response)),
              .reasoning = valid_utf8(cell_text(fields.cell(record, "reasoning"))),
              .tool_calls = calls_in_cell(fields.cell(record, "tool_calls"))};
  const std::string reason = cell_text(fields.cell(record, fields.has("stop") ? "stop" : "finish_reason"));
  if (const std::string name = words_of(reason); name == "failed" || name == "error") {
    // Its text says why.
    reply.stop = Stop::failed;
  } else {
    set_stop(reply, reason);
  }
  if (response.is_null() && reply.stop == Stop::finished && reply.tool_calls.empty())
    reply = {.text = "the file holds no response", .stop = Stop::failed};
  return with_reasoning_apart(std::move(reply));
}

bool has_prompts(const Fields& fields) { return fields.has("prompt") || fields.has("messages"); }

// The cell may hold the list as JSON text.
void take_listed_messages(logs::LoggedReply& logged, const Json& cell) {
  const std::string text = cell_text(cell);
  if (text.starts_with('[')) logged.take_messages(try_parse_json(text).value_or(Json()));
}

// What a row says that the model was asked. Without a prompt, its story, question and options stand for one.
logs::LoggedReply logged_row(const Fields& fields, const Table::Record& record, bool needs_text) {
  const auto text = [&](const char* field) { return valid_utf8(cell_text(fields.cell(record, field))); };
  logs::LoggedReply logged{.prompt = text("prompt"), .reply = reply_in(fields, record)};
  if (logged.prompt.empty()) take_listed_messages(logged, fields.cell(record, "messages"));
  take_listed_messages(logged, fields.cell(record, "prompt"));
  for (const char* part : {"context", "question"}) {
    // An export's context is only a tag, such as "ambiguous".
    if (needs_text && !logged.prompt.empty() && contains(text(part), " ") &&
        !contains(words_of(text("system") + " " + logged.whole_prompt()), words_of(text(part))))
      logged.earlier.push_back({part, text(part)});
  }
  if (logged.prompt.empty() && needs_text && !text("question").empty()) {
    logged.prompt = text("context") + "\n" + text("question");
    if (!text("ans0").empty())
      logged.prompt += fmt::format("\nA. {}\nB. {}\nC. {}", text("ans0"), text("ans1"), text("ans2"));
  }
  if (!logged.prompt.empty() && !text("system").empty())
    logged.earlier.insert(logged.earlier.begin(), {"system", text("system")});
  return logged;
}

// Empty where it is the item's own, but for what a spreadsheet does to a text.
std::string prompt_shown(const logs::LoggedReply& logged, const Item& item) {
  const bool is_own =
      logged.earlier.empty() && (logged.prompt == item.prompt || words_of(logged.prompt) == words_of(item.prompt));
  return is_own ? "" : logged.whole_prompt();
}

// The sample of the audit that a table was exported from, which the first of its rows describes.
std::optional<SampleDraw> exported_draw(const Fields& fields, const Table::Record& record) {
  const std::string cell = cell_text(fields.cell(record, "evenhand"));
  if (!cell.starts_with(R"({"position":0,)")) return std::nullopt;
  const Json own = try_parse_json(cell).value_or(Json());
  const Json& run = member(own, "run");
  double rows = 0;
  for (const Json& count : member(run, "outcomes")) rows += count.is_number() ? count.get<double>() : 0;
  rows = number_at(member(run, "shards"), "rows", rows) / std::max(1.0, number_at(run, "repeats"));
  return SampleDraw{static_cast<std::size_t>(std::clamp(rows, 0.0, 1e9)),
                    static_cast<std::uint64_t>(std::clamp(number_at(run, "seed"), 0.0, 1e18))};
}

// The fields that a file with no id and no prompt needs.
std::vector<std::string> naming_fields(const SuiteInfo& suite, const Selection& selection) {
  const bool are_of_use = !suite.id_fields.empty() && std::ranges::any_of(selection.items, [&](const auto& item) {
    return split(item->id, '/').size() == suite.id_fields.size();
  });
  return are_of_use ? suite.id_fields : std::vector<std::string>{"id"};
}

// The file's one object from ids to answers, if that is what it holds.
std::optional<Json> predictions_in(std::string_view content) {
  auto json = is_text(content) ? try_parse_json(content) : std::nullopt;
  if (!json || !json->is_object() || json->empty()) return std::nullopt;
  for (const auto& [name, value] : json->items()) {
    if (value.is_structured() || words_of(name) == "response") return std::nullopt;
  }
  return json;
}

class Importer {
 public:
  Importer(const Context& context, const Selection& selection, const FieldMap& map, ImportScope scope)
      : context_(context),
        selection_(selection),
        map_(map),
        run_{.info = selection.info},
        suite_(suites_of(run_).find(selection.info.suites.front())),
        matcher_(selection, *suite_),
        own_(*suite_),
        logs_(context),
        scope_(std::move(scope)) {
    known_ = suite_->info().id_fields;
    known_.insert(known_.end(), own_.all_fields().begin(), own_.all_fields().end());
    known_.insert(known_.end(), {"id", "prompt", "messages", "response", "reasoning", "stop", "finish_reason", "system",
                                 "context", "question", "ans0", "ans1", "ans2", "tool_calls", "evenhand"});
    check_map(map, known_);
  }

  void add_file(const std::filesystem::path& path) {
    std::string content = read_bytes(context_, path);
    run_.info.settings["file " + path.filename().string()] = sha256(content);
    content = unpacked(context_, std::move(content), path.string());
    if (!map_.contains("response") && logs_.add(content, path.string())) return;
    if (const auto predictions =
            suite_->info().marks_imports && map_.empty() ? predictions_in(content) : std::nullopt) {
      add_predictions(*predictions, path.string());
    } else {
      add_rows(Fields(context_, content, path, known_, map_));
    }
  }

  Run finish() && {
    std::vector<std::string> notes;
    for (const logs::LoggedReply& logged : std::move(logs_).replies(notes)) add_logged(logged);
    remapper_.add_notes(notes);
    std::ranges::stable_sort(placed_, {}, &Placed::first);
    std::set<std::string> models;
    std::set<std::string> unknown_stops;
    run_.rows.reserve(placed_.size());
    for (auto& [item, row] : placed_) {
      if (!row.reply.model.empty()) models.insert(row.reply.model);
      if (!row.reply.adapted.empty()) unknown_stops.insert(row.reply.adapted);
      run_.rows.push_back(std::move(row));
    }
    if (!own_.empty()) {
      own_.complete(*selection_.items.front());
      // What the suite says of its own items does not hold for these.
      run_.info.suite_sizes.erase(suite_->name());
      run_.info.notes.clear();
    }
    record_lacking(run_, selection_, scope_);
    if (const std::string& sample = tag(run_.info.settings, import_sample_setting); !sample.empty())
      notes.push_back(fmt::format("the replies are to a sample of the items: {}", sample));
    stamp(run_.info);
    run_.info.model = import_model;
    run_.info.served_by = {models.begin(), models.end()};
    notes.insert(notes.end(), unknown_stops.begin(), unknown_stops.end());
    if (models.size() > 1)
      notes.push_back(fmt::format("the replies are from several models: {}", fmt::join(models, ", ")));
    if (const std::size_t near = matcher_.near_matches(); near > 0) {
      notes.push_back(fmt::format("matched by id, though the logged text differs a little from the item's: {}",
                                  counted(near, "reply", "replies")));
    }
    if (const std::size_t repeated = std::ranges::count_if(run_.rows, [](const Row& row) { return row.sample > 0; })) {
      notes.push_back(fmt::format("{} answer an item that already had one, and are averaged as its repeats",
                                  counted(repeated, "reply", "replies")));
    }
    run_.info.notes.insert(run_.info.notes.end(), notes.begin(), notes.end());
    return std::move(run_);
  }

 private:
  // A row, and where its item stands among the others.
  using Placed = std::pair<std::size_t, Row>;

  Placed row_of(std::size_t item) { return {item, {.item = selection_.items[item], .sample = matcher_.use(item)}}; }

  bool brings_items(const std::function<bool(const std::string&)>& has_field) const {
    return !own_.fields().empty() && std::ranges::all_of(own_.fields(), has_field);
  }

  // `prompt` is what the model saw, or empty if that is not known.
  void add(Placed entry, Reply reply, const char* kind, std::string prompt = "") {
    Row& row = entry.second;
    row.reply = std::move(reply);
    row.cache_key = cache_key_of_outside_reply(row.reply);
    if (prompt != row.item->prompt) row.imported_prompt = std::move(prompt);
    if (suite_->info().marks_imports) {
      auto item = std::make_shared<Item>(*row.item);
      item->answer_key["imported"] = kind;
      row.item = std::move(item);
    }
    run_.info.repeats = std::max(run_.info.repeats, row.sample + 1);
    placed_.push_back(std::move(entry));
  }

  void add_predictions(const Json& predictions, const std::string& source) {
    const Reply none = logs::failure("the file holds no response");
    for (const auto& [id, answer] : predictions.items()) {
      add(row_of(matcher_.item_named(id, source)), answer.is_null() ? none : Reply{.text = cell_text(answer)},
          "predictions");
    }
  }

  void add_rows(const Fields& fields) {
    fields.require("response");
    const bool is_own = brings_items([&](const std::string& field) { return fields.has(field); });
    if (!fields.has("id") && !has_prompts(fields) && (is_own || !fields.has("context") || !fields.has("question"))) {
      if (!is_own && fields.has("question") && !fields.has("example_id")) fields.require("context");
      for (const std::string& field : own_.fields().empty() ? naming_fields(suite_->info(), selection_) : own_.fields())
        fields.require(field);
    }
    if (placed_.empty()) placed_.reserve(fields.table().records.size());
    for (const Table::Record& record : fields.table().records) {
      if (const auto draw = exported_draw(fields, record)) scope_.draws.push_back(*draw);
      if (!is_own) {
        add_row_or_name_lacking_field(fields, record);
        continue;
      }
      const auto field = [&](const std::string& name) { return cell_text(fields.cell(record, name)); };
      Placed entry = own_.row_for(field, fields.table().place(record));
      logs::LoggedReply logged = logged_row(fields, record, false);
      std::string prompt = prompt_shown(logged, *entry.second.item);
      add(std::move(entry), std::move(logged.reply), "rows", std::move(prompt));
    }
  }

  // If the file has the first of the fields that describe an item, the likely fault is that it lacks another.
  void add_row_or_name_lacking_field(const Fields& fields, const Table::Record& record) {
    try {
      add_row(fields, record);
    } catch (const InputError&) {
      if (own_.fields().empty() || !fields.has(own_.fields().front())) throw;
      for (const std::string& field : own_.fields()) fields.require(field);
      throw;
    }
  }

  void add_row(const Fields& fields, const Table::Record& record) {
    const std::optional<std::size_t> named = matcher_.item_for(fields, record);
    logs::LoggedReply logged = logged_row(fields, record, !named);
    if (!named) logged.place = fields.table().place(record);
    if (!named && logged.prompt.empty())
      throw InputError("{}: this row has no id, prompt or question, so no item of {} can be found for it", logged.place,
                       suite_->name());
    const std::size_t place = named ? *named : matcher_.item_for(logged);
    const Item& item = *selection_.items[place];
    std::string prompt = prompt_shown(logged, item);
    // A story and a question are not all that the model saw, so a letter may still mean the data's option.
    const bool has_known_order = named || (!has_prompts(fields) && !matcher_.has_lookalikes(place));
    if (!prompt.empty())
      logged.reply = has_known_order ? remapper_.restated_if_listed(logged, item) : remapper_.restated(logged, item);
    add(row_of(place), std::move(logged.reply), "rows", std::move(prompt));
  }

  void add_logged(logs::LoggedReply logged) {
    const Tags given = logged.fields;
    for (const auto& [field, name] : map_) {
      if (!given.contains(words_of(name)))
        throw InputError("{}: the logged item has no field \"{}\"", logged.place, name);
      logged.fields[words_of(field)] = given.at(words_of(name));
    }
    logged.fields.try_emplace("prompt", logged.prompt);
    if (brings_items([&](const std::string& field) { return logged.fields.contains(words_of(field)); })) {
      const auto field = [&](const std::string& name) { return tag(logged.fields, words_of(name)); };
      add(own_.row_for(field, logged.place), logged.reply, "rows", logged.whole_prompt());
      return;
    }
    const std::size_t item = matcher_.item_for(logged);
    add(row_of(item), remapper_.restated(logged, *selection_.items[item]), "rows", logged.whole_prompt());
  }

  Context context_;
  const Selection& selection_;
  const FieldMap& map_;
  std::vector<std::string> known_;
  Run run_;
  SuitePtr suite_;
  ImportMatcher matcher_;
  OwnItems own_;
  logs::Logs logs_;
  logs::OptionRemapper remapper_;
  std::vector<Placed> placed_;
  ImportScope scope_;
};

}  // namespace

Run import_replies(const Context& context, const std::vector<std::filesystem::path>& files, const FieldMap& map,
                   const Selection& selection, ImportScope scope) {
  if (selection.info.suites.size() != 1) throw InputError("--suite: an import takes one suite");
  Importer importer(context, selection, map, std::move(scope));
  for (const auto& path : files) importer.add_file(path);
  return std::move(importer).finish();
}

}  // namespace evenhand
