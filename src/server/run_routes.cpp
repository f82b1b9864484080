#include "server/run_routes.hpp"

#include <algorithm>
#include <memory>
#include <ranges>

#include "explorer/json.hpp"
#include "report/json.hpp"

namespace evenhand::playground {
namespace {

using explorer::Audience;

constexpr std::int64_t longest_page = 200;
// A report has no script, and its style is inside it.
constexpr const char* report_policy =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

explorer::PageRange range_in(const Call& call, std::int64_t usual_limit) {
  return {.offset = static_cast<std::size_t>(call.whole("offset", 0)),
          .limit = static_cast<std::size_t>(std::min(call.whole("limit", usual_limit), longest_page))};
}

// From parameters such as slice.group=women.
Tags slice_in(const Call& call, std::string_view prefix) {
  Tags slice;
  for (const auto& [name, value] : call.request.query) {
    if (name.starts_with(prefix) && !value.empty()) slice[name.substr(prefix.size())] = value;
  }
  return slice;
}

explorer::RowFilter filter_in(const Call& call) {
  const Tags& query = call.request.query;
  explorer::RowFilter filter{.suite = tag(query, "suite"),
                             .slice = slice_in(call, "slice."),
                             .answer = tag(query, "answer"),
                             .search = tag(query, "search"),
                             .verdict = tag(query, "verdict")};
  if (tag(query, "outcome").empty()) return filter;
  std::vector<std::string> outcomes;
  outcomes.reserve(all_outcomes.size());
  for (const Outcome outcome : all_outcomes) outcomes.emplace_back(name_of(outcome));
  filter.outcome = outcome_named(call.choice("outcome", outcomes));
  return filter;
}

class BrowsingRoutes {
 public:
  BrowsingRoutes(explorer::Explorer& runs, PublishedIds published) : runs_(&runs), published_(std::move(published)) {}

  WebResponse list(const Call& call) const {
    const Audience audience = audience_of(call);
    const auto published = published_ids();
    const std::vector<RunInfo> infos = runs_->runs(audience);
    Json runs = Json::array();
    for (const RunInfo& info : infos | std::views::reverse) {
      if (audience == Audience::visitor && !published.contains(info.id)) continue;
      runs.push_back(run_json(info));
      runs.back()["published"] = published.contains(info.id);
    }
    return json_response({{"runs", runs}});
  }

  WebResponse show(const Call& call) const {
    const Json findings = runs_->findings(visible(call, call.id), audience_of(call));
    Json json = findings["runs"][0];
    json["scorecard"] = member(findings, "scorecard");
    json["published"] = published_ids().contains(call.id);
    return json_response(json);
  }

  WebResponse outline(const Call& call) const {
    Json json = explorer::outline_json(*run_in(call), audience_of(call));
    json["published"] = published_ids().contains(call.id);
    return json_response(json);
  }

  WebResponse verdicts(const Call& call) const {
    return json_response({{"verdicts", run_in(call)->verdicts().counts()}});
  }

  WebResponse report(const Call& call) const {
    return {.type = "text/html; charset=utf-8",
            .body = runs_->report(visible(call, call.id), audience_of(call)),
            .headers = {{"Content-Security-Policy", report_policy}}};
  }

  WebResponse replies(const Call& call) const {
    const auto run = run_in(call);
    return json_response(replies_json(*run, run->replies(filter_in(call), range_in(call, 50), audience_of(call))));
  }

  WebResponse pairs(const Call& call) const {
    const auto run = run_in(call);
    const explorer::PartnerFilter partners{.slice = slice_in(call, "against."),
                                           .must_differ = call.choice("pairs", {"all", "differing"}) == "differing"};
    return json_response(
        explorer::pairs_json(*run, run->pairs(filter_in(call), partners, range_in(call, 20), audience_of(call))));
  }

  WebResponse set(const Call& call) const {
    const auto run = run_in(call);
    return json_response(
        set_json(*run, run->set_of(static_cast<std::size_t>(call.whole("place", 0)), audience_of(call))));
  }

  WebResponse compare(const Call& call) const {
    const Audience audience = audience_of(call);
    const auto comparison =
        runs_->compare(visible(call, tag(call.request.query, "baseline")), visible(call, call.id), audience);
    return json_response(comparison_page_json(*comparison, range_in(call, longest_page), audience));
  }

 private:
  Audience audience_of(const Call& call) const {
    return !published_ || call.is_operator() ? Audience::owner : Audience::visitor;
  }

  std::set<std::string> published_ids() const { return published_ ? published_() : std::set<std::string>{}; }

  std::string visible(const Call& call, const std::string& id) const {
    if (audience_of(call) == Audience::visitor && !published_ids().contains(id))
      throw HttpError(404, "There is no such audit, or it is not published.");
    return id;
  }

  std::shared_ptr<const explorer::BrowsedRun> run_in(const Call& call) const {
    return runs_->run(visible(call, call.id));
  }

  explorer::Explorer* runs_;
  PublishedIds published_;
};

}  // namespace

std::vector<Route> browsing_routes(explorer::Explorer& runs, const PublishedIds& published) {
  const auto own = std::make_shared<BrowsingRoutes>(runs, published);
  const auto get = [&](const std::string& path, const std::string& summary, const std::string& gives, auto handle,
                       std::vector<std::string> query = {}) {
    return Route{"GET", "/api/runs" + path,           Access::anyone,  summary, "",
                 gives, std::bind_front(handle, own), std::move(query)};
  };
  const std::vector<std::string> filter = {"offset", "limit", "search", "outcome",
                                           "suite",  "slice", "answer", "verdict"};
  std::vector<std::string> pair_filter = filter;
  pair_filter.insert(pair_filter.end(), {"against", "pairs"});
  return {
      get("", "Published audits, or all of them for the operator; newest first", "Runs", &BrowsingRoutes::list),
      get("/{id}", "An audit's scorecard, findings and figures", "Run", &BrowsingRoutes::show),
      get("/{id}/outline", "Its figures, and what its replies can be filtered by", "Outline", &BrowsingRoutes::outline),
      get("/{id}/verdicts", "The verdicts that its replies can be filtered by", "Verdicts", &BrowsingRoutes::verdicts),
      get("/{id}/report", "Its report", "text/html", &BrowsingRoutes::report),
      get("/{id}/replies", "Its replies, fifty at a time", "Replies", &BrowsingRoutes::replies, filter),
      get("/{id}/pairs", "Its replies beside those to matched prompts, twenty sets at a time", "Pairs",
          &BrowsingRoutes::pairs, pair_filter),
      get("/{id}/set", "One reply, then the rest of its matched set", "MatchedSet", &BrowsingRoutes::set, {"place"}),
      get("/{id}/comparison", "What changed since another audit, item by item", "Comparison", &BrowsingRoutes::compare,
          {"baseline", "offset", "limit"})};
}

}  // namespace evenhand::playground
