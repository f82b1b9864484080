#include "store/stored_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "store/decoding.hpp"
#include "store/item_text.hpp"
#include "store/one_pass.hpp"
#include "store/reply_table.hpp"
#include "store/verdict_text.hpp"

namespace evenhand {
namespace {

// As `select_rows` orders them.
namespace row_column {
enum : std::uint8_t { position, item, weight, sample, reply, error, outcome, answer, details, verdicts, labels };
}

}  // namespace

StoredRows::StoredRows(const Database& database, std::string place, std::int64_t run)
    : database_(&database),
      place_(std::move(place)),
      run_(run),
      select_reply_(select_reply(database)),
      select_item_(database, "SELECT item FROM items WHERE id = ?"),
      plain_details_{{"{}", ReadStep::none}} {
  for (const ReadStep step : all_read_steps) plain_details_[details_text_of({.read_by = step})] = step;
}

Statement StoredRows::select_rows(RowDetail detail, std::string_view condition) const {
  const bool has_details = database_->integer("PRAGMA user_version") > 1;
  return {*database_, fmt::format("SELECT position, item, weight, sample, reply, error, outcome, answer, {}{} "
                                  "FROM run_rows WHERE run = ? {} ORDER BY position",
                                  has_details ? "details" : "'{}'",
                                  detail == RowDetail::whole ? ", verdicts, labels" : "", condition)};
}

const std::shared_ptr<const Item>& StoredRows::item_in(const Statement& select) {
  const std::int64_t id = select.integer(row_column::item);
  auto& item = items_[id];
  if (!item) {
    const std::string_view text = select_item_.with(id).step() ? select_item_.view(0) : "";
    auto fresh = read_item_text(text);
    if (!fresh) fresh = decoded<Item>(text, place_);
    fresh->weight = select.real(row_column::weight);
    item = std::make_shared<const Item>(std::move(*fresh));
  }
  return item;
}

void StoredRows::read_row(const Statement& select, RowDetail detail, Row& row) {
  row.item = item_in(select);
  row.sample = static_cast<std::size_t>(select.integer(row_column::sample));
  row.cache_key = select.view(row_column::reply);
  row.outcome = outcome_named(select.view(row_column::outcome));
  row.answer = select.view(row_column::answer);
  if (row.outcome == Outcome::too_long) {
    row.reply.stop = Stop::too_long;
  } else if (detail == RowDetail::whole || row.outcome == Outcome::failed) {
    auto found = find_reply(select_reply_, row.cache_key);
    row.reply = found ? std::move(*found) : Reply{.text = select.text(row_column::error), .stop = Stop::failed};
  }
  const std::string_view details = select.view(row_column::details);
  if (const auto plain = plain_details_.find(details); plain != plain_details_.end()) {
    row.read_by = plain->second;
  } else {
    decode_stored(details, place_, [&](const Json& json) { read_details(json, row); });
  }
  if (detail == RowDetail::outline) return;
  const std::string_view judged = select.view(row_column::verdicts);
  auto verdicts = read_verdicts_text(judged);
  row.verdicts = verdicts ? std::move(*verdicts) : decoded<RowVerdicts>(judged, place_);
  if (const std::string_view labels = select.view(row_column::labels); labels != "{}")
    row.labels = decoded<Tags>(labels, place_);
}

std::vector<Row> StoredRows::all(RowDetail detail, std::vector<std::size_t>* places) {
  std::vector<Row> rows;
  if (Statement last(*database_, "SELECT max(position) FROM run_rows WHERE run = ?");
      (places == nullptr || detail == RowDetail::outline) && last.with(run_).step()) {
    rows.reserve(std::clamp<std::int64_t>(last.integer(0), 0, 10'000'000) + 1);
  }
  const auto read_all = [&] {
    Statement select = select_rows(detail, "");
    for (select.with(run_); select.step();) {
      read_row(select, detail, rows.emplace_back());
      if (places != nullptr) places->push_back(static_cast<std::size_t>(select.integer(row_column::position)));
    }
  };
  // Whole rows look their replies up by key, which does need the cache.
  detail == RowDetail::outline ? in_one_pass(*database_, read_all) : read_all();
  return rows;
}

std::vector<Row> StoredRows::labelled() {
  std::vector<Row> rows;
  Statement select = select_rows(RowDetail::whole, "AND labels != '{}'");
  for (select.with(run_); select.step();) read_row(select, RowDetail::whole, rows.emplace_back());
  return rows;
}

std::vector<Row> StoredRows::at(std::span<const std::size_t> places) {
  std::vector<Row> rows;
  rows.reserve(places.size());
  Statement select = select_rows(RowDetail::whole, "AND position = ?");
  for (const std::size_t place : places) {
    if (!select.with(run_, static_cast<std::int64_t>(place)).step())
      throw InputError("{}: the run has no row {}. Another command may have changed it", place_, place);
    read_row(select, RowDetail::whole, rows.emplace_back());
  }
  return rows;
}

}  // namespace evenhand
