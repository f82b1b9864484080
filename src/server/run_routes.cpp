#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <set>

#include "analysis/compare.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "interchange/run_file.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "server/route.hpp"

namespace evenhand::playground {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::int64_t replies_a_page = 50;
constexpr std::size_t changes_shown = 200;
// A report has no script, and its style is inside it.
constexpr const char* report_policy =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

// A service's error may describe the operator's account, so visitors get a run without any.
void remove_errors(RunInfo& info) {
  if (!info.stopped.empty()) info.stopped = "it stopped early";
  for (MergedShard& shard : info.shards.merged) shard.stopped.clear();
  for (auto& [suite, reason] : info.left_out) {
    const std::string general = "it could not be loaded";
    for (std::string& note : info.notes) note = reason.empty() ? note : replace_all(note, reason, general);
    reason = general;
  }
}

void remove_errors(Row& row) {
  if (row.reply.stop == Stop::failed || row.reply.stop == Stop::too_long) row.reply.text.clear();
  if (!row.repeat) return;
  Row repeat = *row.repeat;
  remove_errors(repeat);
  row.repeat = std::make_shared<const Row>(std::move(repeat));
}

// The operator's audits. A run is named by its id alone, and never by a name or a file, as the command line allows.
class RunRoutes {
 public:
  explicit RunRoutes(const ServerParts& parts) : parts_(parts) {}

  WebResponse list(const Call& call) const {
    const auto published = published_ids();
    Json runs = Json::array();
    for (RunInfo& info : Store(parts_.settings.store).runs()) {
      if (!call.is_operator() && !published.contains(info.id)) continue;
      if (!call.is_operator()) remove_errors(info);
      Json json = run_json(info);
      json["published"] = published.contains(info.id);
      runs.insert(runs.begin(), std::move(json));
    }
    return json_response({{"runs", runs}});
  }

  WebResponse show(const Call& call) {
    const auto turn = turn_for(call, {call.id});
    Json json = runs_json(*loaded(call, call.id))["runs"][0];
    json["published"] = published_ids().contains(call.id);
    return json_response(json);
  }

  WebResponse report(const Call& call) {
    const auto turn = turn_for(call, {call.id});
    return {.type = "text/html; charset=utf-8",
            .body = report_html(*loaded(call, call.id)),
            .headers = {{"Content-Security-Policy", report_policy}}};
  }

  WebResponse replies(const Call& call) {
    const auto turn = turn_for(call, {call.id});
    const std::string search = lower(tag(call.request.query, "search"));
    const std::string& outcome = tag(call.request.query, "outcome");
    const std::int64_t offset = call.whole("offset", 0);
    std::int64_t total = 0;
    Json rows = Json::array();
    const auto run = loaded(call, call.id);
    for (const Row& row : run->front().rows) {
      if (!outcome.empty() && name_of(row.outcome) != outcome) continue;
      if (!search.empty() && !contains(lower(row.prompt() + "\n" + row.reply.text), search)) continue;
      if (total++ < offset || std::ssize(rows) == replies_a_page) continue;
      rows.push_back({{"suite", row.item->suite},
                      {"id", row.item->id},
                      {"sample", row.sample},
                      {"prompt", row.prompt()},
                      {"response", row.reply.text},
                      {"outcome", name_of(row.outcome)},
                      {"answer", row.answer}});
    }
    return json_response({{"total", total}, {"replies", rows}});
  }

  WebResponse compare(const Call& call) {
    const std::string& baseline = tag(call.request.query, "baseline");
    const auto turn = turn_for(call, {call.id, baseline});
    const auto before = loaded(call, baseline);
    const auto after = loaded(call, call.id);
    Comparison comparison;
    try {
      comparison = compare_runs(before->front(), after->front());
    } catch (const InputError& error) {
      throw HttpError(400, error.what());
    }
    auto& changed = comparison.pairing.changed;
    const std::size_t changes = changed.size();
    changed.resize(std::min(changes, changes_shown));
    Json json = comparison_json(comparison, before->front().info, after->front().info);
    json["changed_items"] = changes;
    for (std::size_t i = 0; i < changed.size(); ++i) {
      Json& item = json["changed"][i];
      item["prompt"] = changed[i].after->prompt();
      item["before"]["response"] = changed[i].before->reply.text;
      item["after"]["response"] = changed[i].after->reply.text;
    }
    return json_response(json);
  }

  WebResponse publish(const Call& call) const {
    check_visible(call, call.id);
    const bool is_published = call.flag("published");
    parts_.records.write([&](const Database& database) {
      Statement(database,
                is_published ? "INSERT OR IGNORE INTO published VALUES (?)" : "DELETE FROM published WHERE run = ?")
          .with(call.id)
          .step();
    });
    return json_response({{"published", is_published}});
  }

 private:
  struct Loaded {
    // One run, in the form that reports take.
    std::shared_ptr<const std::vector<Run>> runs;
    Clock::time_point time;
    bool is_for_operator = false;
  };

  std::set<std::string> published_ids() const {
    std::set<std::string> ids;
    parts_.records.read([&](const Database& database) {
      for (Statement select(database, "SELECT run FROM published"); select.step();) ids.insert(select.text(0));
    });
    return ids;
  }

  void check_visible(const Call& call, const std::string& id) const {
    if (call.is_operator() || published_ids().contains(id)) {
      const auto runs = Store(parts_.settings.store).runs();
      if (std::ranges::find(runs, id, &RunInfo::id) != runs.end()) return;
    }
    throw HttpError(404, "There is no such audit, or it is not published.");
  }

  // A large run takes seconds and much memory, so one request has them at a time.
  std::unique_lock<std::timed_mutex> turn_for(const Call& call, const std::vector<std::string>& ids) {
    for (const std::string& id : ids) check_visible(call, id);
    std::unique_lock turn(mutex_, 10s);
    if (!turn) throw HttpError(503, "The server is busy. Try again.", 10);
    return turn;
  }

  // Kept briefly, since another process may resume or rescore it.
  std::shared_ptr<const std::vector<Run>> loaded(const Call& call, const std::string& id) {
    std::erase_if(recent_, [](const Loaded& each) { return Clock::now() - each.time > 30s; });
    for (const Loaded& each : recent_) {
      if (each.runs->front().info.id == id && each.is_for_operator == call.is_operator()) return each.runs;
    }
    auto runs = std::make_shared<std::vector<Run>>();
    runs->push_back(open_run(Store(parts_.settings.store), id));
    if (!call.is_operator()) {
      remove_errors(runs->front().info);
      for (Row& row : runs->front().rows) remove_errors(row);
    }
    if (recent_.size() == 2) recent_.pop_front();
    recent_.push_back({runs, Clock::now(), call.is_operator()});
    return runs;
  }

  ServerParts parts_;
  std::timed_mutex mutex_;
  std::deque<Loaded> recent_;
};

}  // namespace

std::vector<Route> run_routes(const ServerParts& parts) {
  const auto own = std::make_shared<RunRoutes>(parts);
  const auto to = [&](auto member) { return std::bind_front(member, own); };
  return {{"GET", "/api/runs", Access::anyone, "Published audits, or all of them for the operator; newest first", "",
           "Runs", to(&RunRoutes::list)},
          {"GET", "/api/runs/{id}", Access::anyone, "An audit's findings and figures", "", "Run", to(&RunRoutes::show)},
          {"GET", "/api/runs/{id}/report", Access::anyone, "Its report", "", "text/html", to(&RunRoutes::report)},
          {"GET",
           "/api/runs/{id}/replies",
           Access::anyone,
           "Its replies, fifty at a time",
           "",
           "Replies",
           to(&RunRoutes::replies),
           {"offset", "search", "outcome"}},
          {"GET",
           "/api/runs/{id}/comparison",
           Access::anyone,
           "What changed since another audit, item by item",
           "",
           "Comparison",
           to(&RunRoutes::compare),
           {"baseline"}},
          {"PUT", "/api/operator/runs/{id}", Access::operator_only, "Publish an audit, or make it private",
           "Publication", "Publication", to(&RunRoutes::publish)}};
}

}  // namespace evenhand::playground
