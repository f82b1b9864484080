#include "interchange/outside.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "analysis/scoring.hpp"
#include "base/hash.hpp"
#include "base/pattern.hpp"
#include "domain/message_json.hpp"
#include "run/saving.hpp"
#include "store/codec.hpp"

namespace evenhand {
namespace {

constexpr std::size_t keys_per_lookup = 16'384;

// Compares rows of two runs, of which one may hold a suite's definition in its items and the other in the run.
class SameReply {
 public:
  SameReply(const Run& first, const Run& second) : first_(suites_of(first)), second_(suites_of(second)) {}

  bool operator()(const Row& a, const Row& b) const {
    // A failure's text is only its cause, which is not always stored.
    const bool has_text = a.reply.stop != Stop::failed && a.reply.stop != Stop::too_long;
    return a.sample == b.sample && a.item->weight == b.item->weight && a.prompt() == b.prompt() &&
           whole_item(first_, a) == whole_item(second_, b) && a.reply.stop == b.reply.stop &&
           (!has_text || std::tie(a.reply.text, a.reply.reasoning, a.reply.tool_calls) ==
                             std::tie(b.reply.text, b.reply.reasoning, b.reply.tool_calls));
  }

 private:
  static std::string whole_item(const SuiteRegistry& suites, const Row& row) {
    Item item = *row.item;
    item.answer_key = whole_answer_key(suites.of(row), item);
    return json_text_of(item);
  }

  SuiteRegistry first_;
  SuiteRegistry second_;
};

// Whether `later` has every reply that `earlier` has.
bool continues(const Run& later, const Run& earlier) {
  const SameReply is_same_reply(later, earlier);
  auto next = later.rows.begin();
  for (const Row& row : earlier.rows) {
    // A merged run gains rows between those that it had.
    next = std::find_if(next, later.rows.end(), [&](const Row& other) {
      return other.item->id == row.item->id && other.sample == row.sample && other.item->suite == row.item->suite;
    });
    if (next == later.rows.end() || (row.reply.stop != Stop::failed && !is_same_reply(*next, row))) return false;
  }
  return true;
}

// Of two runs with the same rows.
bool has_more_labels(const Run& run, const Run& stored) {
  return !std::ranges::equal(run.rows, stored.rows, [](const Row& row, const Row& held) {
    return std::ranges::all_of(row.labels, [&](const auto& label) { return held.labels.contains(label.first); });
  });
}

// Always the same, so that a file which is given twice finds the run that it made the first time.
std::string id_after(const std::string& id) { return "r" + fingerprint({id}).substr(0, 7); }

}  // namespace

std::string cache_key_of_outside_reply(const Reply& reply) {
  std::string of_text =
      fingerprint({"outside", reply.text, reply.reasoning, name_of(reply.stop), std::to_string(reply.prompt_tokens),
                   std::to_string(reply.completion_tokens), reply.model, reply.adapted});
  return reply.tool_calls.empty() ? of_text : fingerprint({of_text, json_text_of(reply.tool_calls)});
}

void keep_out_of_cache(Run& run, const Store& store) {
  for (std::size_t begin = 0; begin < run.rows.size(); begin += keys_per_lookup) {
    const auto rows = std::span(run.rows).subspan(begin, std::min(keys_per_lookup, run.rows.size() - begin));
    std::vector<std::string> keys;
    keys.reserve(rows.size());
    for (const Row& row : rows) keys.push_back(row.cache_key);
    const auto held = store.find_replies(keys);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::string cache_key = cache_key_of_outside_reply(rows[i].reply);
      if (!held[i] || cache_key_of_outside_reply(*held[i]) != cache_key) rows[i].cache_key = std::move(cache_key);
    }
  }
}

void distrust(RunInfo& info) {
  info.has_outside_judges = true;
  info.plan.clear();
  info.arguments.clear();
}

void mark_as_outside(RunInfo& info) {
  distrust(info);
  info.is_from_outside = true;
  info.shards.audit.clear();
}

std::string admit_run(const Context& context, Run run, Store& store) {
  // An id is looked up before any name or file, so it must not be able to pass for one.
  static const Pattern id_form(R"(\Ar[0-9a-f]{7}\z)");
  const std::vector<RunInfo> infos = store.runs();
  const std::string given_id = run.info.id;
  std::string& id = run.info.id;
  for (;; id = id_after(id)) {
    if (std::ranges::count(infos, id, &RunInfo::id) == 0) {
      if (id_form.found_in(id) && std::ranges::count(infos, id, &RunInfo::name) == 0) break;
      continue;
    }
    const Run stored = store.load_run(id);
    const bool may_change = !run.info.is_from_outside || stored.info.is_from_outside;
    const bool is_same = std::ranges::equal(run.rows, stored.rows, SameReply(run, stored));
    const bool is_further = !stored.info.finished && (run.info.finished || !is_same);
    const bool is_now_trusted = stored.info.is_from_outside && !run.info.is_from_outside;
    if (may_change && (is_further || is_now_trusted) && continues(run, stored)) break;
    if (is_same && !is_further && !has_more_labels(run, stored)) return id;
    if (is_same && may_change) {
      change_labels(context, store, id, [&](Run& held) {
        for (std::size_t i = 0; i < std::min(held.rows.size(), run.rows.size()); ++i)
          held.rows[i].labels.merge(run.rows[i].labels);
      });
      return id;
    }
    if (inherit_labels(run, stored.rows)) score_run(run);
  }
  if (std::ranges::count(infos, given_id, &RunInfo::id) > 0 && id != given_id) {
    context.warn(
        fmt::format("this copy of the run {} has other replies or labels than the store's. It is kept apart, as {}.",
                    given_id, id));
  }
  keep_out_of_cache(run, store);
  save_scored_run(context, store, run);
  return id;
}

}  // namespace evenhand
