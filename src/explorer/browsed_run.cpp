#include "explorer/browsed_run.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "explorer/refusal.hpp"
#include "report/matching.hpp"
#include "suites/abilities.hpp"
#include "suites/counted.hpp"

namespace evenhand::explorer {
namespace {

// As many as fit beside a row on a screen.
constexpr std::size_t partners_in_a_list = 2;
constexpr std::size_t partners_on_a_page = 59;
constexpr std::size_t rows_held_for_verdicts = 8192;

}  // namespace

BrowsedRun::BrowsedRun(const std::filesystem::path& store, const std::string& id) : BrowsedRun(Store(store), id) {}

BrowsedRun::BrowsedRun(const Store& store, const std::string& id)
    : store_(store.folder()),
      held_(std::make_shared<std::vector<Run>>(listed(store.load_run(id, RowDetail::outline)))),
      run_(held_->front()),
      info_(run_.info),
      suites_(suites_of(run_)),
      index_(run_.rows, &store) {
  // So one outline serves both audiences. The owner's pages read their rows from the store.
  prepare_for(Audience::visitor, held_->front());
}

BrowsedRun::BrowsedRun(Run whole)
    : held_(std::make_shared<std::vector<Run>>(listed(std::move(whole)))),
      run_(held_->front()),
      info_(run_.info),
      suites_(suites_of(run_)),
      index_(run_.rows, nullptr) {}

RunInfo BrowsedRun::info(Audience audience) const {
  RunInfo info = info_;
  prepare_for(audience, info);
  return info;
}

bool BrowsedRun::has_replies() const { return counting_suite(suites_, run_.info) == nullptr; }

std::vector<Row> BrowsedRun::whole_rows(std::span<const std::size_t> places) const {
  std::vector<Row> held;
  std::vector<std::size_t> stored;
  for (const std::size_t place : places) {
    if (store_) {
      stored.push_back(run_.places.empty() ? place : run_.places.at(place));
    } else {
      held.push_back(run_.rows.at(place));
    }
  }
  return stored.empty() ? held : Store(*store_).rows_at(run_.info.id, stored);
}

std::vector<ShownRow> BrowsedRun::rows_at(std::span<const std::size_t> places, Audience audience) const {
  std::vector<ShownRow> shown;
  for (Row& row : whole_rows(places)) {
    prepare_for(audience, row);
    const Veil veil = veil_of(suites_.of(row), row);
    shown.push_back({places[shown.size()], std::move(row), veil});
  }
  return shown;
}

const VerdictIndex& BrowsedRun::verdicts() const {
  const auto turn = wait_for_turn(reading_verdicts_);
  if (verdicts_) return *verdicts_;
  VerdictIndex index;
  for (std::size_t begin = 0; begin < size(); begin += rows_held_for_verdicts) {
    std::vector<std::size_t> places(std::min(rows_held_for_verdicts, size() - begin));
    std::iota(places.begin(), places.end(), begin);
    for (const Row& row : whole_rows(places)) index.add(suites_.of(row), row);
  }
  return verdicts_.emplace(std::move(index));
}

std::vector<std::size_t> BrowsedRun::select(const RowFilter& filter, Audience audience) const {
  std::vector<std::size_t> selected = index_.select(filter, audience);
  if (!filter.verdict.empty()) verdicts().keep_those_with(filter.verdict, selected);
  return selected;
}

ReplyPage BrowsedRun::replies(const RowFilter& filter, PageRange range, Audience audience) const {
  const std::vector<std::size_t> selected = select(filter, audience);
  return {selected.size(), rows_at(range.of(selected), audience)};
}

std::size_t BrowsedRun::nearest_partner(std::size_t place, const std::vector<std::size_t>& partners) const {
  const auto outline_of = [&](std::size_t each) {
    const Row& row = run_.rows[each];
    return Row{.item = row.item, .sample = row.sample, .outcome = row.outcome, .answer = row.answer};
  };
  std::vector<Row> rows = {outline_of(place)};
  std::ranges::transform(partners, std::back_inserter(rows), outline_of);
  const Row* nearest = MatchedRows(rows).partner_of(rows.front());
  return nearest == nullptr ? partners.front() : partners[nearest - rows.data() - 1];
}

PairPage BrowsedRun::pairs(const RowFilter& filter, const PartnerFilter& partners, PageRange range,
                           Audience audience) const {
  const std::vector<std::size_t> firsts = index_.first_of_each_set(select(filter, audience), partners);
  PairPage page{.total = firsts.size()};
  std::vector<std::size_t> places;
  for (const std::size_t first : range.of(firsts)) {
    std::vector<std::size_t> beside = index_.partners_of(first, partners);
    if (beside.size() > partners_in_a_list) beside = {nearest_partner(first, beside)};
    places.push_back(first);
    places.insert(places.end(), beside.begin(), beside.end());
    page.sets.push_back({std::vector<ShownRow>(beside.size() + 1), index_.partners_of(first, {}).size() + 1});
  }
  std::vector<ShownRow> rows = rows_at(places, audience);
  auto next = rows.begin();
  for (ShownSet& set : page.sets) {
    for (ShownRow& row : set.rows) row = std::move(*next++);
  }
  return page;
}

ShownSet BrowsedRun::set_of(std::size_t place, Audience audience) const {
  if (place >= size())
    throw Refusal(Refusal::Cause::not_found, "This run has {}, numbered from 0.", counted(size(), "reply", "replies"));
  std::vector<std::size_t> places = index_.partners_of(place, {});
  const std::size_t set_size = places.size() + 1;
  if (!places.empty()) {
    const auto nearest = std::ranges::find(places, nearest_partner(place, places));
    std::rotate(places.begin(), nearest, nearest + 1);
  }
  places.resize(std::min(places.size(), partners_on_a_page));
  places.insert(places.begin(), place);
  return {rows_at(places, audience), set_size};
}

Run BrowsedRun::whole(Audience audience) const {
  Run run = store_ ? Store(*store_).load_run(run_.info.id) : run_;
  prepare_for(audience, run);
  return run;
}

std::shared_ptr<const std::vector<Run>> BrowsedRun::for_findings(Audience audience) const {
  // Such a suite's findings read every reply again.
  const auto has_several_readings = [&](const std::string& name) {
    const auto* several = suites_.named(name).as<ReadsSeveralWays>();
    return several != nullptr && !several->named_readings().empty();
  };
  if (!store_ || std::ranges::any_of(run_.info.suites, has_several_readings))
    return std::make_shared<std::vector<Run>>(listed(whole(audience)));
  if (const std::scoped_lock lock(filling_in_); !is_filled_in_) {
    std::vector<Row>& rows = held_->front().rows;
    std::vector<std::size_t> unanswered;
    for (std::size_t place = 0; place < rows.size(); ++place) {
      if (rows[place].answer.empty()) unanswered.push_back(place);
    }
    auto place = unanswered.begin();
    for (Row& read : whole_rows(unanswered)) {
      prepare_for(Audience::visitor, read);
      Row& row = rows[*place++];
      row.reply = std::move(read.reply);
      row.verdicts = std::move(read.verdicts);
    }
    is_filled_in_ = true;
  }
  return held_;
}

}  // namespace evenhand::explorer
