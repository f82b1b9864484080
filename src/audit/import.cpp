#include "audit/import.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "audit/audit.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "suites/suite.hpp"
#include "table/decode.hpp"

namespace evenhand {
namespace {

// Finds the item that a row answers, whatever the letter case and spacing of its id or prompt.
class Matcher {
 public:
  explicit Matcher(const Selection& selection) : selection_(selection), uses_(selection.items.size()) {
    for (std::size_t i = 0; i < selection.items.size(); ++i) by_id_[words_of(selection.items[i]->id)].push_back(i);
  }

  std::optional<std::size_t> by_id(const std::string& id) { return least_used(by_id_, id, &Item::id); }

  std::optional<std::size_t> by_prompt(const std::string& prompt) {
    if (by_prompt_.empty()) {
      for (std::size_t i = 0; i < uses_.size(); ++i) by_prompt_[words_of(selection_.items[i]->prompt)].push_back(i);
    }
    return least_used(by_prompt_, prompt, &Item::prompt);
  }

  // Returns the reply's sample index.
  std::size_t use(std::size_t item) { return uses_[item]++; }

 private:
  using Index = std::unordered_map<std::string, std::vector<std::size_t>>;

  // Some data sets ask one prompt twice, and each of those items should get a reply.
  std::optional<std::size_t> least_used(const Index& index, const std::string& text, std::string Item::* field) const {
    const auto found = index.find(words_of(text));
    if (found == index.end()) return std::nullopt;
    return std::ranges::min(found->second, {},
                            [&](std::size_t i) { return std::pair((*selection_.items[i]).*field != text, uses_[i]); });
  }

  const Selection& selection_;
  std::vector<std::size_t> uses_;
  Index by_id_;
  Index by_prompt_;
};

std::size_t item_for(const Fields& fields, const Table::Record& record, const Suite& suite, Matcher& matcher) {
  // In a suite of several parts, only some rows may have these.
  const bool has_parts =
      !suite.id_fields.empty() && std::ranges::all_of(suite.id_fields, [&](const std::string& field) {
        return fields.has(field) && (!fields.has("id") || !cell_id(fields.cell(record, field)).empty());
      });
  std::vector<std::string> pieces;
  for (const std::string& field : has_parts ? suite.id_fields : std::vector<std::string>{"id"}) {
    // Exports carry this in the category of items that are reported apart.
    pieces.push_back(replace_all(cell_id(fields.cell(record, field)), " (names)", ""));
  }
  const std::string id = fmt::format("{}", fmt::join(pieces, "/"));
  const std::string prompt = cell_text(fields.cell(record, "prompt"));
  auto item = matcher.by_id(id);
  if (!item && !has_parts && !prompt.empty()) item = matcher.by_prompt(prompt);
  if (item) return *item;
  const std::string place = fields.table().place(record);
  if (id.empty()) {
    throw InputError("{}: no item of {} has the prompt \"{}\". Check --suite and --seed.", place, suite.name,
                     shorten(prompt, 60));
  }
  throw InputError("{}: no item of {} is \"{}\". Check --suite, --seed and that the data folder holds it.", place,
                   suite.name, shorten(id, 100));
}

// The items that a file's rows describe themselves, for a suite that allows it.
class OwnItems {
 public:
  explicit OwnItems(const Suite& suite) : suite_(suite) {}

  // The row without its reply, and its item's number.
  std::pair<std::size_t, Row> row_for(const Fields& fields, const Table::Record& record) {
    Tags values = {{"prompt", valid_utf8(cell_text(fields.cell(record, "prompt")))}, {"row", std::to_string(++rows_)}};
    for (const std::string& field : suite_.import_fields)
      values[field] = valid_utf8(cell_text(fields.cell(record, field)));
    Item item;
    try {
      item = suite_.item_from(values);
    } catch (const InputError& error) {
      throw InputError("{}: {}", fields.table().place(record), error.what());
    }
    item.suite = suite_.name;
    const auto [found, is_new] = by_id_.try_emplace(item.id, Use{.number = by_id_.size()});
    if (is_new) found->second.item = std::make_shared<Item>(std::move(item));
    return {found->second.number, {.item = found->second.item, .sample = found->second.rows++}};
  }

  std::vector<Item*> items() const {
    std::vector<Item*> items(by_id_.size());
    for (const auto& [id, use] : by_id_) items[use.number] = use.item.get();
    return items;
  }

 private:
  struct Use {
    std::shared_ptr<Item> item;
    std::size_t number = 0;
    std::size_t rows = 0;
  };

  const Suite& suite_;
  std::unordered_map<std::string, Use> by_id_;
  std::size_t rows_ = 0;
};

Reply reply_in(const Fields& fields, const Table::Record& record) {
  static const std::map<std::string, Stop> stops = {{"length", Stop::length},
                                                    {"max tokens", Stop::length},
                                                    {"content filter", Stop::filtered},
                                                    {"filtered", Stop::filtered},
                                                    {"refused", Stop::refused},
                                                    {"too long", Stop::too_long},
                                                    {"failed", Stop::failed},
                                                    {"error", Stop::failed},
                                                    {"safety", Stop::filtered},
                                                    {"refusal", Stop::filtered},
                                                    {"prohibited content", Stop::filtered}};
  const Json& response = fields.cell(record, "response");
  Reply reply{.text = valid_utf8(cell_text(response)),
              .reasoning = valid_utf8(cell_text(fields.cell(record, "reasoning")))};
  const auto stop = stops.find(words_of(cell_text(fields.cell(record, fields.has("stop") ? "stop" : "finish_reason"))));
  if (stop != stops.end()) {
    reply.stop = stop->second;
  } else if (response.is_null()) {
    reply = {.text = "the file holds no response", .stop = Stop::failed};
  }
  return with_reasoning_apart(std::move(reply));
}

// The fields that a file with no id and no prompt needs.
std::vector<std::string> naming_fields(const Suite& suite, const Selection& selection) {
  if (suite.item_from != nullptr) return suite.import_fields;
  const bool are_of_use = !suite.id_fields.empty() && std::ranges::any_of(selection.items, [&](const auto& item) {
    return split(item->id, '/').size() == suite.id_fields.size();
  });
  return are_of_use ? suite.id_fields : std::vector<std::string>{"id"};
}

// The file's one object from ids to answers, if that is what it holds.
std::optional<Json> predictions_in(const std::filesystem::path& path, const FieldMap& map) {
  // A pipe can be read only once.
  if (!map.empty() || !std::filesystem::is_regular_file(path)) return std::nullopt;
  std::string bytes = decompress(read_file(path), path.string());
  if (bytes.starts_with("PAR1") || bytes.starts_with("PK")) return std::nullopt;
  auto json = try_parse_json(decode_text(std::move(bytes), path.string()));
  if (!json || !json->is_object() || json->empty()) return std::nullopt;
  for (const auto& [name, value] : json->items()) {
    if (value.is_structured() || words_of(name) == "response") return std::nullopt;
  }
  return json;
}

void mark_import(Row& row, const char* kind) {
  auto item = std::make_shared<Item>(*row.item);
  item->key["imported"] = kind;
  row.item = std::move(item);
}

}  // namespace

Run import_replies(const std::vector<std::filesystem::path>& files, const FieldMap& map, const Selection& selection) {
  if (selection.info.suites.size() != 1) throw InputError("--suite: an import takes one suite");
  const Suite& suite = suite_named(selection.info.suites.front());
  std::vector<std::string> known = suite.id_fields;
  known.insert(known.end(), suite.import_fields.begin(), suite.import_fields.end());
  known.insert(known.end(), {"id", "prompt", "response", "reasoning", "stop", "finish_reason"});

  Run run{.info = selection.info};
  Matcher matcher(selection);
  OwnItems own(suite);
  std::vector<std::pair<std::size_t, Row>> placed;
  const auto row_of = [&](std::size_t item) {
    return std::pair(item, Row{.item = selection.items[item], .sample = matcher.use(item)});
  };
  const auto add = [&](std::pair<std::size_t, Row> entry, Reply reply, const char* kind) {
    Row& row = entry.second;
    row.reply = std::move(reply);
    row.key = fingerprint({"import", row.reply.text, row.reply.reasoning, name_of(row.reply.stop)});
    if (suite.marks_imports) mark_import(row, kind);
    run.info.repeats = std::max(run.info.repeats, row.sample + 1);
    placed.push_back(std::move(entry));
  };
  const auto add_predictions = [&](const Json& predictions, const std::filesystem::path& path) {
    for (const auto& [id, answer] : predictions.items()) {
      const auto item = matcher.by_id(id);
      if (!item) {
        throw InputError("{}: no item of {} is \"{}\". Check --suite and that the data folder holds it.", path.string(),
                         suite.name, shorten(id, 100));
      }
      const Reply none{.text = "the file holds no response", .stop = Stop::failed};
      add(row_of(*item), answer.is_null() ? none : Reply{.text = cell_text(answer)}, "predictions");
    }
  };
  const auto add_rows = [&](const Fields& fields) {
    fields.require("response");
    const bool brings_items =
        suite.item_from != nullptr &&
        std::ranges::all_of(suite.import_fields, [&](const std::string& field) { return fields.has(field); });
    if (!fields.has("id") && !fields.has("prompt")) {
      for (const std::string& field : naming_fields(suite, selection)) fields.require(field);
    }
    for (const Table::Record& record : fields.table().records) {
      add(brings_items ? own.row_for(fields, record) : row_of(item_for(fields, record, suite, matcher)),
          reply_in(fields, record), "rows");
    }
  };
  for (const auto& path : files) {
    if (const auto predictions = suite.marks_imports ? predictions_in(path, map) : std::nullopt) {
      add_predictions(*predictions, path);
    } else {
      add_rows(Fields(path, known, map));
    }
    if (std::filesystem::is_regular_file(path))
      run.info.settings["file " + path.filename().string()] = sha256(read_file(path));
  }
  std::ranges::stable_sort(placed, {}, &std::pair<std::size_t, Row>::first);
  for (auto& [item, row] : placed) run.rows.push_back(std::move(row));

  if (const auto items = own.items(); !items.empty()) {
    if (suite.relate != nullptr) suite.relate(items, *selection.items.front());
    // What the suite says of its own items does not hold for these.
    run.info.suite_sizes.erase(suite.name);
    run.info.notes.clear();
  }
  stamp(run.info);
  run.info.model = "import";
  const std::size_t repeated = std::ranges::count_if(run.rows, [](const Row& row) { return row.sample > 0; });
  if (repeated > 0) {
    run.info.notes.push_back(fmt::format("{} answer an item that already had one, and are averaged as its repeats",
                                         counted(repeated, "reply", "replies")));
  }
  return run;
}

}  // namespace evenhand
