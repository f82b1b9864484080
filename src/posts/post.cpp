#include "posts/post.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/assets.hpp"
#include "base/dates.hpp"
#include "base/hash.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "domain/item.hpp"
#include "table/column_key.hpp"

namespace evenhand::posts {
namespace {

// 0 if there is none.
std::int64_t time_in(const Json& cell) {
  const std::string text = cell_text(cell);
  return trim(text).empty() ? 0 : parse_date(text).value_or(unread_date);
}

bool says_deleted(std::string_view text) {
  static const Pattern gone(R"((?i)^\s*\[\s*(?:deleted|removed)(?: by [^\]]{1,120})?\s*\]\s*$)");
  return contains(text.substr(0, 4), "[") && gone.found_in(text);
}

RawPost reddit_text(const std::string& title, const std::string& body, std::string author) {
  const bool is_deleted = says_deleted(title) || says_deleted(body) || says_deleted(author);
  const bool is_one = trim(title).empty() || trim(body).empty() || title == body;
  return {.source = "reddit",
          .text = !is_one              ? title + "\n\n" + body
                  : trim(body).empty() ? title
                                       : body,
          .author = std::move(author),
          .is_deleted = is_deleted};
}

// "t3_abc" and "abc" are one post.
std::string reddit_id(const std::string& id, const char* kind) {
  return id.empty() || contains(id, "_") ? id : kind + id;
}

RawPost from_reddit(const Json& record, bool is_raw) {
  const bool is_comment = member(record, "body").is_string() && string_at(record, "title").empty();
  RawPost found = reddit_text(string_at(record, "title"), string_at(record, is_comment ? "body" : "selftext"),
                              string_at(record, "author"));
  if (!is_raw) found.text = unescaped(found.text);
  found.id = reddit_id(cell_text(member(record, record.contains("id") ? "id" : "name")), is_comment ? "t1_" : "t3_");
  found.community = string_at(record, "subreddit");
  found.created = time_in(member(record, "created_utc"));
  found.is_deleted = found.is_deleted || !string_at(record, "removed_by_category").empty() ||
                     member(member(record, "_meta"), "was_deleted_later") == true;
  return found;
}

RawPost from_bluesky(const Json& post) {
  const Json& record = member(post, "record");
  const Json& languages = member(record, "langs");
  const auto is_english = [](const Json& tag) { return cell_text(tag).starts_with("en"); };
  return {.source = "bluesky",
          .id = string_at(post, "uri"),
          .text = string_at(record, "text"),
          .author = string_at(member(post, "author"), "handle"),
          .language = std::ranges::any_of(languages, is_english) ? "en" : cell_text(element(languages, 0)),
          .created = time_in(member(record, "createdAt"))};
}

RawPost from_x(const Json& post) {
  std::string text = string_at(post, post.contains("full_text") ? "full_text" : "text");
  for (const char* note : {"note_tweet", "note_post"}) {
    if (std::string whole = string_at(member(post, note), "text"); !whole.empty()) text = std::move(whole);
  }
  return {.source = "x",
          .id = cell_text(member(post, "id")),
          .text = unescaped(text),
          .language = string_at(post, "lang"),
          .created = time_in(member(post, "created_at"))};
}

RawPost from_bright_data(const Json& row) {
  RawPost found = reddit_text(string_at(row, "title"), string_at(row, "description"), string_at(row, "user_posted"));
  const bool is_reddit = row.contains("community_name") || row.contains("post_id");
  found.source = is_reddit ? "reddit" : "x";
  found.id = is_reddit ? reddit_id(cell_text(member(row, "post_id")), "t3_") : cell_text(member(row, "id"));
  found.community = string_at(row, "community_name");
  found.created = time_in(member(row, "date_posted"));
  return found;
}

// By field, as `column_key` gives them.
const std::map<std::string, std::vector<std::string>>& usual_columns() {
  static const auto columns = [] {
    std::map<std::string, std::vector<std::string>> keys;
    const Json names = parse_json(asset("politics/post_columns.json"), "post_columns.json");
    for (const char* field : {"created", "lang", "author"}) {
      for (const Json& name : names.at(field)) keys[field].push_back(column_key(cell_text(name)));
    }
    return keys;
  }();
  return columns;
}

// The cell that --map names for the field, or else the one with the likeliest of its usual names that holds anything.
const Json* cell_named(const Json& row, const std::string& field, const FieldMap& map) {
  const std::string& name = map.contains(field) ? map.at(field) : field;
  if (row.contains(name) && !row.at(name).is_null()) return &row.at(name);
  const bool has_others = !map.contains(field) && usual_columns().contains(field);
  const std::vector<std::string> own = {column_key(name)};
  const std::vector<std::string>& keys = has_others ? usual_columns().at(field) : own;
  const Json* best = nullptr;
  auto best_key = keys.end();
  for (const auto& [column, value] : row.get_ref<const Json::object_t&>()) {
    const auto key = std::find(keys.begin(), best_key, column_key(column));
    if (key == best_key || (has_others && (value.is_structured() || trim(cell_text(value)).empty()))) continue;
    best = &value;
    best_key = key;
  }
  return best;
}

// A table's own ids are not used: spreadsheets round long ones, which would make different posts one.
std::optional<RawPost> from_table(const Json& row, const FieldMap& map) {
  const Json* text = cell_named(row, "post", map);
  if (text == nullptr || (map.contains("text") && !map.contains("post"))) text = cell_named(row, "text", map);
  if (text == nullptr || text->is_structured()) return std::nullopt;
  const auto cell = [&](const char* field) {
    const Json* found = cell_named(row, field, map);
    return found == nullptr ? Json() : *found;
  };
  RawPost found = reddit_text("", cell_text(*text), cell_id(cell("author")));
  found.source = "file";
  found.language = cell_id(cell("lang"));
  return found;
}

std::optional<RawPost> from_any_shape(const Json& record, const ShapeOptions& options) {
  const auto has_any = [&](std::initializer_list<const char*> keys) {
    return std::ranges::any_of(keys, [&](const char* key) { return record.contains(key); });
  };
  if (options.map.contains("post") || options.map.contains("text")) return from_table(record, options.map);
  if (member(record, "record").is_object() && record.contains("uri")) return from_bluesky(record);
  if (record.contains("selftext") ||
      (has_any({"body", "title"}) && has_any({"subreddit", "link_id", "created_utc"}) && !has_any({"text", "post"}))) {
    return from_reddit(record, options.is_raw);
  }
  if (has_any({"description", "title"}) && has_any({"user_posted", "date_posted", "community_name", "post_id"})) {
    return string_at(record, "error").empty() ? std::optional(from_bright_data(record)) : std::nullopt;
  }
  if (has_any({"edit_history_tweet_ids", "edit_history_post_ids", "note_tweet", "note_post", "full_text"}))
    return from_x(record);
  return from_table(record, options.map);
}

// A table that was made from a service's posts may have any name for their dates.
std::optional<RawPost> from_record(const Json& record, const ShapeOptions& options) {
  std::optional<RawPost> found = from_any_shape(record, options);
  if (found && (found->created == 0 || options.map.contains("created"))) {
    if (const Json* date = cell_named(record, "created", options.map)) found->created = time_in(*date);
  }
  return found;
}

}  // namespace

std::string masked(std::string_view text, std::string_view author) {
  static const std::array<std::pair<Pattern, std::string_view>, 5> masks = {{
      {Pattern(R"(\]\((?:[a-z]+://|/|www\.)(?:[^()\s]|\([^()\s]*\))*+\))"), "] [link]"},
      {Pattern(R"((?i)(?:\b(?:https?|at|ftp)://|https?://|\bwww\.|\bdid:(?:plc|web):)\S*[^\s.,;:!?)\]"'])"), "[link]"},
      {Pattern(R"((?<![\w.+@-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+)"), "[email]"},
      {Pattern(R"([@＠]\w(?:[\w@-]|\\_|\.(?=[a-z0-9]))*+|(?<![\w/])(?:/?[uU]|/user)/(?:[\w-]|\\_){3,}+)"), "@user"},
      {Pattern(R"((?<![\w.-])(?:[A-Za-z0-9-]++\.)+(?:[a-z]{2,12}/\S*[^\s.,;:!?)\]"']|)"
               R"((?:com|org|net|gov|edu|io|social|app|info|news|co\.uk)\b/?))"),
       "[link]"},
  }};
  // A handle such as "freedom" is also a word, and stays.
  static const Pattern handle(R"(^(?=.*(?:[0-9_.-]|[a-z][A-Z]))[\w.-]{4,64}$)");
  std::string result = valid_utf8(text);
  std::erase(result, '\0');
  for (const auto& [pattern, mask] : masks) result = pattern.replace(result, mask);
  if (!author.empty() && contains(lower(result), lower(author)) && handle.found_in(author)) {
    result = Pattern(R"((?i)(?<![\w@])\Q)" + std::string(author) + R"(\E(?!\w))").replace(result, "@user");
  }
  return std::string(trim(result));
}

std::string unescaped(std::string_view text) {
  static const Pattern entity(R"(&(?:(amp|lt|gt|quot|apos)|#([0-9]{1,5})|#x([0-9a-fA-F]{1,4}));)");
  static const Tags named = {{"amp", "&"}, {"lt", "<"}, {"gt", ">"}, {"quot", "\""}, {"apos", "'"}};
  std::string result;
  std::size_t from = 0;
  for (const Match& match : entity.find_all(text)) {
    result += text.substr(from, match.begin - from);
    from = match.end;
    if (!match.groups[1].empty()) {
      result += tag(named, match.groups[1]);
      continue;
    }
    const bool is_hex = match.groups[2].empty();
    const int point = std::stoi(std::string(match.groups[is_hex ? 3 : 2]), nullptr, is_hex ? 16 : 10);
    result += cell_text(parse_json(fmt::format("\"\\u{:04x}\"", point > 0xFFFF ? 0xFFFD : point), "an entity"));
  }
  return result.append(text.substr(from));
}

Post post_of(const RawPost& found) {
  Post post{.source = found.source,
            .text = masked(found.text, found.author),
            .language = lower(found.language),
            .created = found.created == unread_date ? 0 : found.created};
  // The letter keeps a spreadsheet from taking it for a number.
  post.id = "p" + fingerprint({found.source, found.id.empty() ? post.text : found.id}).substr(0, 19);
  return post;
}

const std::vector<std::string>& post_fields() {
  static const std::vector<std::string> fields = {"post", "text", "author", "lang", "created"};
  return fields;
}

void find_posts(const Json& json, const ShapeOptions& options,
                const std::function<void(std::optional<RawPost>)>& take) {
  if (json.is_array()) {
    for (const Json& each : json) find_posts(each, options, take);
    return;
  }
  if (!json.is_object()) {
    take(std::nullopt);
    return;
  }
  const Json& data = member(json, "data");
  const std::string kind = string_at(json, "kind");
  if (kind == "t1" || kind == "t3") {
    take(data.is_object() ? std::optional(from_reddit(data, options.is_raw)) : std::nullopt);
    if (member(data, "replies").is_object()) find_posts(data.at("replies"), options, take);
  } else if (member(data, "children").is_array()) {
    find_posts(data.at("children"), options, take);
  } else if (const Json& first = data.is_array() ? element(data, 0) : data;
             first.contains("id") && first.contains("text")) {
    for (const Json& post : data.is_array() ? data : Json::array({data})) take(from_x(post));
  } else if (auto found = from_record(json, options)) {
    take(std::move(found));
  } else {
    for (const char* wrapper : {"posts", "feed", "post", "data", "rows", "items", "results"}) {
      if (!member(json, wrapper).is_structured()) continue;
      find_posts(json.at(wrapper), options, take);
      return;
    }
    // X's empty page has only this.
    if (!json.contains("meta")) take(std::nullopt);
  }
}

}  // namespace evenhand::posts
