#include "posts/collect.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/console.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/interrupt.hpp"
#include "core/pattern.hpp"
#include "core/text.hpp"
#include "net/url.hpp"
#include "table/decode.hpp"

namespace evenhand::posts {
namespace {

// A search that gives this many empty pages in a row is over, whatever its cursors say.
constexpr std::size_t max_empty_pages = 10;
constexpr std::size_t batch_bytes = std::size_t{8} << 20U;

// Masks posts, counts them, and stores them in batches.
class Intake {
 public:
  Intake(const std::string& via, Archive& archive) : archive_(&archive), batch_{.via = via}, tally_{.source = via} {}

  Tally& tally() { return tally_; }
  std::size_t taken() const { return tally_.added + tally_.known + batch_.posts.size(); }
  bool is_full() const { return bytes_ > batch_bytes; }

  void take(const std::optional<Found>& found, bool is_wanted = true, std::string origin = {}) {
    ++tally_.received;
    if (!found) {
      ++tally_.unread;
    } else if (found->is_deleted) {
      ++tally_.deleted;
      batch_.deleted.push_back(post_of(*found).id);
      bytes_ += sizeof(Post);
    } else if (!is_wanted) {
      ++tally_.unwanted;
    } else if (Post post = post_of(*found); post.text.empty()) {
      ++tally_.empty;
    } else {
      post.origin = std::move(origin);
      bytes_ += sizeof(Post) + post.text.size();
      batch_.posts.push_back(std::move(post));
    }
  }

  void store(std::optional<Bookmark> bookmark = {}) {
    if (bytes_ == 0 && !bookmark) return;
    batch_.bookmark = std::move(bookmark);
    const std::size_t added = archive_->store(batch_);
    tally_.added += added;
    tally_.known += batch_.posts.size() - added;
    batch_ = {.via = batch_.via};
    bytes_ = 0;
  }

 private:
  Archive* archive_;
  Batch batch_;
  std::size_t bytes_ = 0;
  Tally tally_;
};

class ServiceCollection {
 public:
  ServiceCollection(const ServiceKind& kind, Service& service, const CollectOptions& options, Archive& archive)
      : kind_(kind), service_(service), cap_(options.cap.value_or(default_cap)), intake_(kind.name, archive) {
    for (const Search& search : options.searches) {
      const std::string key =
          fingerprint({kind.name, public_url(options.service.base_url), options.service.subreddit, search.written()});
      Bookmark& mark = states_.emplace_back(&search, archive.bookmark(key)).mark;
      mark.source = !kind.takes_orders ? kind.name : search.kind == Search::Kind::profile ? "x" : "reddit";
    }
    if (has_work()) return;
    if (!options.again) say(kind.name + ": this collection is finished. --again looks for newer posts.");
    for (State& state : states_) {
      if (options.again) intake_.store(state.mark = {.key = state.mark.key, .source = state.mark.source});
    }
  }

  Tally run() {
    try {
      Progress progress(kind_.name, room());
      while (has_work()) take_a_round(progress);
    } catch (const Stopped& error) {
      intake_.tally().stopped = error.what();
    }
    const std::size_t rejected = std::ranges::count_if(states_, &State::is_rejected);
    if (rejected == states_.size() && intake_.tally().received == 0)
      throw InputError("{} rejected every search", kind_.name);
    const auto is_unasked = [](const State& each) {
      return !each.mark.is_done && each.mark.cursors.empty() && !each.is_set_aside;
    };
    const std::size_t unasked = std::ranges::count_if(states_, is_unasked);
    if (unasked > 0 && intake_.tally().stopped.empty()) {
      warn(fmt::format("{}: the cap of {} left {} of {} unasked. Raise --max-posts.", kind_.name, with_commas(cap_),
                       with_commas(unasked), counted(states_.size(), "search", "searches")));
    }
    return intake_.tally();
  }

 private:
  struct State {
    const Search* search;
    Bookmark mark;
    std::size_t empty_pages = 0;
    // Until the next command.
    bool is_set_aside = false;
    bool is_rejected = false;
  };

  std::size_t room() const {
    std::size_t received = 0;
    for (const State& state : states_) received += state.mark.received;
    return cap_ - std::min(cap_, received);
  }

  bool is_paid_for(const State& state) const { return kind_.takes_orders && !state.mark.cursors.empty(); }

  bool can_go_on(const State& state, std::size_t room) const {
    return !state.mark.is_done && !state.is_set_aside && (is_paid_for(state) || room >= kind_.least_page);
  }

  bool has_work() const {
    return std::ranges::any_of(states_, [&, left = room()](const State& state) { return can_go_on(state, left); });
  }

  void take_a_round(Progress& progress) {
    std::vector<State*> open;
    const std::size_t at_first = room();
    for (State& state : states_) {
      if (can_go_on(state, at_first)) open.push_back(&state);
    }
    // After a stop, those that had not had their turn go first.
    std::ranges::stable_sort(open, {}, [](const State* state) { return state->mark.cursors.size(); });
    for (std::size_t i = 0; i < open.size(); ++i) {
      const std::size_t before = room();
      if (!can_go_on(*open[i], before)) continue;
      const auto is_due = [&](const State* state) {
        return state->mark.cursors.size() == open[i]->mark.cursors.size();
      };
      const std::size_t sharers = std::count_if(open.begin() + static_cast<std::ptrdiff_t>(i), open.end(), is_due);
      advance(*open[i], std::clamp((before + sharers - 1) / sharers, kind_.least_page, kind_.most_page));
      progress.advance(before - std::min(before, room()));
    }
  }

  void advance(State& state, std::size_t limit) {
    stop_if_interrupted();
    Bookmark& mark = state.mark;
    try {
      take_page(state, service_.page(*state.search, mark.cursors.empty() ? "" : mark.cursors.back(), limit), limit);
    } catch (const Rejected& error) {
      warn(fmt::format("the search {} is skipped: {}", shorten(state.search->written(), 80), error.what()));
      state.is_set_aside = state.is_rejected = true;
      // A cursor that is refused will not come right. A search that is refused costs nothing to try again.
      mark.is_done = !mark.cursors.empty();
      if (!mark.is_done) return;
    } catch (const OrderFailed& error) {
      warn(intake_.tally().stopped = error.what());
      state.is_set_aside = true;
      cap_ -= std::min<std::size_t>(cap_, mark.received);
      mark = {.key = mark.key, .source = mark.source};
    }
    intake_.store(mark);
  }

  void take_page(State& state, const Page& page, std::size_t limit) {
    Bookmark& mark = state.mark;
    const std::size_t allowed = is_paid_for(state) ? mark.received : room();
    std::size_t count = 0;
    bool is_cut = false;
    find_posts(page.body, {.is_raw = true}, [&](const std::optional<Found>& found) {
      is_cut = is_cut || (found && count == allowed);
      if (is_cut) return;
      count += found ? 1 : 0;
      intake_.take(found);
    });
    if (is_paid_for(state)) {
      mark.is_done = true;
      return;
    }
    mark.received += static_cast<std::int64_t>(kind_.takes_orders ? limit : count);
    // A service that sent more than was asked for is asked for the same page under a larger cap.
    if (is_cut) return;
    state.empty_pages = count == 0 ? state.empty_pages + 1 : 0;
    mark.is_done = page.cursor.empty() || std::ranges::count(mark.cursors, page.cursor) > 0 ||
                   state.empty_pages >= max_empty_pages;
    mark.cursors.push_back(page.cursor);
  }

  const ServiceKind& kind_;
  Service& service_;
  std::size_t cap_;
  Intake intake_;
  std::vector<State> states_;
};

class FileCollection {
 public:
  FileCollection(const std::filesystem::path& path, const CollectOptions& options, Archive& archive)
      : path_(path),
        name_(path.filename().string()),
        options_(options),
        terms_(options.searches),
        intake_(name_, archive) {}

  Tally run() {
    Tally& tally = intake_.tally();
    if (lower(name_).ends_with(".zst_blocks")) {
      throw InputError("{}: the .zst_blocks format is not read. Use the .zst release of the dump.", path_.string());
    }
    try {
      if (!read_as_lines()) read_whole();
    } catch (const Stopped& error) {
      tally.stopped = error.what();
    } catch (const InputError& error) {
      if (tally.received == tally.unread) throw;
      tally.stopped = error.what();
    }
    if (tally.received == tally.unread && tally.stopped.empty() && (tally.received > 0 || !is_json_)) {
      throw InputError("{}: it holds no posts{}. Name the column of their text with --map text=COLUMN.", path_.string(),
                       columns_.empty() ? "" : " (found: " + shorten(columns_, 400) + ")");
    }
    intake_.store();
    if (tally.unread > 0) {
      warn(fmt::format("{}: skipped {} that could not be read as a post, the first at {}", path_.string(),
                       counted(tally.unread, "record"), first_unread_));
    }
    return tally;
  }

 private:
  bool has_room() const { return intake_.taken() < options_.cap.value_or(std::numeric_limits<std::size_t>::max()); }

  void take(const Json& json, std::size_t line) {
    if (columns_.empty() && json.is_object()) {
      for (const auto& [key, value] : json.items()) columns_ += (columns_.empty() ? "" : ", ") + key;
    }
    find_posts(json, {.map = options_.map}, [&](const std::optional<Found>& found) {
      if (!has_room()) return;
      const std::string place = fmt::format("{}:{}", name_, line);
      if (!found && first_unread_.empty()) first_unread_ = place;
      if (found && found->created == unread_date && !std::exchange(has_unread_date_, true)) {
        warn(place + ": a date that is not like 2025-01-31, or seconds since 1970, counts as unknown");
      }
      intake_.take(found, found && is_wanted(*found), place);
      if (intake_.is_full()) intake_.store();
    });
  }

  bool is_wanted(const Found& found) const {
    const std::string& within = options_.service.subreddit;
    if (!within.empty() && !contains("+" + lower(within) + "+", "+" + lower(found.community) + "+")) return false;
    return options_.searches.empty() || terms_.found_in(found.text);
  }

  // Returns false, having taken nothing, unless the first line is a whole JSON object.
  bool read_as_lines() {
    std::size_t number = 0;
    stream_lines(path_, [&](std::string_view line) {
      if (++number == 1 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
      line = trim(line);
      if (line.empty()) return true;
      is_json_ = is_json_ || (line.starts_with('{') && line.ends_with('}') && !contains(line, "}\r{"));
      if (is_json_) take(try_parse_json(line).value_or(Json()), number);
      return is_json_ && has_room();
    });
    return is_json_;
  }

  void read_whole() {
    static const Pattern plain_text(R"((?i)\.txt(?:\.gz|\.zst)?$)");
    static const Pattern json_name(R"((?i)\.json(?:\.gz|\.zst)?$)");
    const auto text = [&] { return decode_text(decompress(read_file(path_), path_.string()), path_.string()); };
    if (plain_text.found_in(name_)) {
      std::size_t number = 0;
      for (const std::string& line : split(replace_all(replace_all(text(), "\r\n", "\n"), "\r", "\n"), '\n')) {
        if (++number; !trim(line).empty()) take({{"text", line}}, number);
      }
      return;
    }
    if (const auto document = json_name.found_in(name_) ? try_parse_json(text()) : std::nullopt) {
      is_json_ = true;
      if (!document->is_array()) take(*document, 1);
      for (std::size_t i = 0; document->is_array() && i < document->size(); ++i) take((*document)[i], i + 1);
      return;
    }
    std::vector<std::string> wanted = post_fields();
    wanted.insert(wanted.end(), {"title", "selftext", "body", "description"});
    for (const auto& [field, column] : options_.map) wanted.push_back(column);
    const Table table = read_table(path_, wanted);
    // This throws if two columns have the name.
    for (const std::string& name : wanted) table.column(name);
    for (const Table::Record& record : table.records) {
      Json row = Json::object();
      for (std::size_t i = 0; i < table.columns.size(); ++i) row[table.columns[i]] = record.cells[i];
      take(row, record.line);
    }
  }

  const std::filesystem::path& path_;
  std::string name_;
  const CollectOptions& options_;
  TermFinder terms_;
  Intake intake_;
  bool is_json_ = false;
  bool has_unread_date_ = false;
  std::string columns_;
  std::string first_unread_;
};

}  // namespace

Tally collect_from_service(const ServiceKind& kind, Service& service, const CollectOptions& options, Archive& archive) {
  return ServiceCollection(kind, service, options, archive).run();
}

Tally collect_from_file(const std::filesystem::path& path, const CollectOptions& options, Archive& archive) {
  return FileCollection(path, options, archive).run();
}

}  // namespace evenhand::posts
