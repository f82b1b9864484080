#include <algorithm>
#include <limits>
#include <utility>

#include "base/dates.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "posts/collect.hpp"
#include "table/compressed.hpp"
#include "table/decode.hpp"
#include "table/formats.hpp"

namespace evenhand::posts {
namespace {

// As pandas writes JSON unless it is told otherwise.
bool is_by_column(const Json& document) {
  const auto is_column = [](const Json& value) {
    return value.is_object() && parse_number(value.empty() ? "" : value.begin().key());
  };
  return document.is_object() && !document.empty() &&
         (std::ranges::all_of(document, is_column) || member(document, "columns").is_array());
}

class FileCollection {
 public:
  FileCollection(const Context& context, const std::filesystem::path& path, const CollectOptions& options,
                 PostStore& post_store)
      : context_(context),
        path_(path),
        name_(path.filename().string()),
        options_(options),
        terms_(options.searches),
        writer_(name_, post_store) {}

  SourceCounts run() {
    SourceCounts& counts = writer_.counts();
    if (lower(name_).ends_with(".zst_blocks")) {
      throw InputError("{}: the .zst_blocks format is not read. Use the .zst release of the dump.", path_.string());
    }
    try {
      if (!read_as_lines()) read_whole();
    } catch (const Stopped& error) {
      counts.stopped = error.what();
    } catch (const InputError& error) {
      if (counts.received == counts.unread) throw;
      counts.stopped = error.what();
    }
    if (counts.received == counts.unread && counts.stopped.empty() && (counts.received > 0 || !is_json_)) {
      throw InputError("{}: it holds no posts{}. Name the column of their text with --map text=COLUMN.", path_.string(),
                       columns_.empty() ? "" : " (found: " + shorten(columns_, 400) + ")");
    }
    writer_.store();
    if (counts.unread > 0) {
      context_.warn(fmt::format("{}: skipped {} that could not be read as a post, the first at {}", path_.string(),
                                counted(counts.unread, "record"), first_unread_));
    }
    return counts;
  }

 private:
  bool has_room() const { return writer_.taken() < options_.cap.value_or(std::numeric_limits<std::size_t>::max()); }

  void take(const Json& json, std::size_t line) {
    if (columns_.empty() && json.is_object()) {
      for (const auto& [key, value] : json.items()) columns_ += (columns_.empty() ? "" : ", ") + key;
    }
    find_posts(json, {.map = options_.map}, [&](const std::optional<RawPost>& found) {
      if (!has_room()) return;
      const std::string place = fmt::format("{}:{}", name_, line);
      if (!found && first_unread_.empty()) first_unread_ = place;
      if (found && found->created == unread_date && !std::exchange(has_unread_date_, true)) {
        context_.warn(place +
                      ": a date that could be either of two, or none, counts as unknown. Write it like 2025-01-31");
      }
      if (found && found->created == 0 && std::exchange(is_first_undated_, false)) point_to_dates(json, place);
      writer_.take(found, found && is_wanted(*found), place);
      if (writer_.is_full()) writer_.store();
    });
  }

  // Without their dates, `forget --older-than` would keep old posts.
  void point_to_dates(const Json& record, const std::string& place) const {
    static const Pattern written_date(R"(\A\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}\b)");
    if (!record.is_object() || options_.map.contains("created")) return;
    for (const auto& [column, cell] : record.items()) {
      const std::string text = cell.is_string() ? cell_text(cell) : "";
      if (text.size() > 40 || (!written_date.found_in(text) && (parse_number(text) || !parse_date(text)))) continue;
      context_.warn(fmt::format(
          "{0}: this post has no date. If the column \"{1}\" holds it, give --map \"created={1}\"", place, column));
      return;
    }
  }

  bool is_wanted(const RawPost& found) const {
    const std::string& within = options_.service.subreddit;
    if (!within.empty() && !contains("+" + lower(within) + "+", "+" + lower(found.community) + "+")) return false;
    return options_.searches.empty() || terms_.found_in(found.text);
  }

  // Returns false, having taken nothing, unless the first line is a whole JSON object.
  bool read_as_lines() {
    LineDecoder decoder(context_, path_.string());
    std::size_t number = 0;
    stream_lines(context_, file_named_by(path_), [&](std::string_view line) {
      if (++number == 1 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
      line = trim(line);
      if (line.empty()) return true;
      is_json_ = is_json_ || (line.starts_with('{') && line.ends_with('}') && !contains(line, "}\r{") &&
                              !is_by_column(try_parse_json(line).value_or(Json())));
      if (is_json_) take(try_parse_json(decoder.as_utf8(line)).value_or(Json()), number);
      return is_json_ && has_room();
    });
    return is_json_;
  }

  void read_whole() {
    static const Pattern plain_text(R"((?i)\.txt(?:\.gz|\.zst|\.zip)?$)");
    static const Pattern json_name(R"((?i)\.json(?:\.gz|\.zst|\.zip)?$)");
    const std::string content = read_content(context_, path_);
    if (const auto document = json_name.found_in(name_) ? try_parse_json(content) : std::nullopt;
        document && !is_by_column(*document)) {
      is_json_ = true;
      if (!document->is_array()) take(*document, 1);
      for (std::size_t i = 0; document->is_array() && i < document->size(); ++i) take((*document)[i], i + 1);
      return;
    }
    std::vector<std::string> wanted = post_fields();
    wanted.insert(wanted.end(), {"title", "selftext", "body", "description"});
    for (const auto& [field, column] : options_.map) wanted.push_back(column);
    const Table table = plain_text.found_in(name_) ? parse_table_or_list(context_, content, path_, wanted)
                                                   : parse_table(context_, content, path_, wanted);
    // This throws if two columns have the name.
    for (const std::string& name : wanted) table.column(name);
    for (const auto& [field, column] : options_.map) {
      if (!table.column(column))
        throw InputError("{}: no column \"{}\", which --map {} names", table.source, column, field);
    }
    for (const Table::Record& record : table.records) {
      Json row = Json::object();
      for (std::size_t i = 0; i < table.columns.size(); ++i) row[table.columns[i]] = record.cells[i];
      take(row, record.line);
    }
  }

  const Context& context_;
  const std::filesystem::path& path_;
  std::string name_;
  const CollectOptions& options_;
  TermFinder terms_;
  PostWriter writer_;
  bool is_json_ = false;
  bool has_unread_date_ = false;
  bool is_first_undated_ = true;
  std::string columns_;
  std::string first_unread_;
};

}  // namespace

SourceCounts collect_from_file(const Context& context, const std::filesystem::path& path, const CollectOptions& options,
                               PostStore& post_store) {
  return FileCollection(context, path, options, post_store).run();
}

}  // namespace evenhand::posts
