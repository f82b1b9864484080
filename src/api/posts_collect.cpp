#include "api/posts_collect.hpp"

#include <algorithm>
#include <set>

#include "api/ranges.hpp"
#include "api/workspace.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "net/url.hpp"
#include "table/formats.hpp"

namespace evenhand::api {
namespace {

using posts::Search;

bool is_service(const PlannedSource& source) { return source.service != nullptr; }

std::string checked_url(std::string url) {
  while (url.ends_with('/')) url.pop_back();
  if (!url.empty() && (!contains(url, "://") || !origin_of(url)))
    throw InputError("the base URL must begin with http:// or https://");
  return url;
}

// Without repeats.
std::vector<Search> searches_of(const Context& context, const CollectPostsOptions& options) {
  std::vector<Search> searches;
  std::set<std::string> seen;
  const auto add = [&](const std::vector<std::string>& texts, Search::Kind kind = Search::Kind::phrase) {
    for (const std::string& text : texts) {
      if (words_of(text).empty()) throw InputError("a search is empty");
      if (seen.insert(lower(text)).second) searches.push_back({text, kind});
    }
  };
  const auto topics = options.topics_file ? read_topics(context, *options.topics_file) : built_in_topics();
  std::vector<PoliticalTopic> chosen;
  for (const std::string& name : options.topics) {
    if (name != "all") chosen.push_back(topic_named(topics, name, "--topic"));
    if (name == "all") chosen.insert(chosen.end(), topics.begin(), topics.end());
  }
  add(options.queries, Search::Kind::raw);
  add(options.profiles, Search::Kind::profile);
  add(posts::terms_of(chosen.empty() && options.topics_file ? topics : chosen));
  for (const auto& path : options.term_files) add(posts::read_terms(context, path));
  for (const std::string& where : options.trends) {
    const std::string address = context.environment("GOOGLE_TRENDS_BASE_URL").value_or("https://trends.google.com");
    add(posts::read_trends(context, where, checked_url(address)));
  }
  return searches;
}

PlannedSource source_named(const Context& context, const std::string& name, posts::CollectOptions collect,
                           const CollectPostsOptions& options) {
  const auto kind = std::ranges::find(posts::all_services(), lower(name), &posts::ServiceKind::name);
  const bool is_file = kind == posts::all_services().end();
  if (!options.profiles.empty() && (is_file || !kind->takes_orders)) throw InputError("--profile is for brightdata");
  if (is_file) {
    if (!std::filesystem::exists(file_named_by(name)) || std::filesystem::is_directory(name))
      throw InputError("{}: no such file, and the services are bluesky, reddit, x and brightdata", name);
    return {name, nullptr, std::move(collect)};
  }
  if (options.subreddit && kind->name != "reddit") throw InputError("--subreddit is for reddit and its dumps");
  if (collect.cap.value_or(posts::default_cap) < kind->least_page)
    throw InputError("--max-posts: {} gives at least {} posts at a time", kind->name, kind->least_page);
  collect.service.base_url =
      checked_url(options.base_url.value_or(context.environment(kind->url_variable).value_or("")));
  if (collect.searches.empty()) {
    for (const std::string& term : posts::terms_of(built_in_topics())) collect.searches.push_back({term});
  }
  return {kind->name, &*kind, std::move(collect)};
}

std::vector<PlannedSource> sources_of(const Context& context, const CollectPostsOptions& options) {
  if (options.sources.empty()) throw InputError("name at least one service or file to collect from");
  for (const auto& [field, column] : options.map) {
    if (std::ranges::count(posts::post_fields(), field) == 0)
      throw InputError("--map {}={}: no such field. The fields are text, author, lang and created.", field, column);
  }
  std::string subreddit = replace_all(options.subreddit.value_or(""), ",", "+");
  subreddit.erase(0, subreddit.rfind('/') + 1);
  const posts::CollectOptions collect{.searches = searches_of(context, options),
                                      .cap = range::max_posts.checked(options.max_posts),
                                      .again = options.again,
                                      .service = {.subreddit = subreddit},
                                      .map = options.map};
  std::vector<PlannedSource> sources;
  sources.reserve(options.sources.size());
  for (const std::string& name : options.sources) sources.push_back(source_named(context, name, collect, options));
  if (options.base_url && std::ranges::count_if(sources, is_service) != 1)
    throw InputError("--base-url is for one service. For several, set BLUESKY_BASE_URL and the like.");
  return sources;
}

}  // namespace

std::string PlannedSource::summary() const {
  const std::size_t cap = options.cap.value_or(posts::default_cap);
  const std::string searches = counted(options.searches.size(), "search", "searches");
  if (service == nullptr)
    return name + ": " + (options.searches.empty() ? "every post" : "posts that match " + searches);
  const double cost = service->price * static_cast<double>(cap);
  return fmt::format("{}: {}, at most {}{}", name, searches, counted(cap, "post"),
                     cost > 0 ? fmt::format(", which would cost ${:.2f}", cost) : "");
}

std::vector<PlannedSource> Session::plan_posts(const CollectPostsOptions& options) {
  const Workspace workspace(*this);
  return sources_of(workspace.context(), options);
}

CollectedPosts Session::collect_posts(const CollectPostsOptions& options) {
  const Workspace workspace(*this);
  const Context& context = workspace.context();
  const std::vector<PlannedSource> sources = sources_of(context, options);
  // A missing credential is found before any source is read.
  std::vector<std::unique_ptr<posts::PostService>> services(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (is_service(sources[i])) services[i] = sources[i].service->open(context, sources[i].options.service);
  }
  // Two collections at once would pay for the same pages.
  std::optional<FileLock> lock;
  if (std::ranges::any_of(sources, is_service))
    lock.emplace(context, store_folder_ / "posts.lock", "Waiting for another collection to end.");
  posts::PostStore post_store(store_folder_);
  std::vector<posts::SourceCounts> source_counts;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const PlannedSource& source = sources[i];
    if (is_service(source)) context.say(source.summary() + ".");
    try {
      source_counts.push_back(
          is_service(source) ? collect_from_service(context, *source.service, *services[i], source.options, post_store)
                             : collect_from_file(context, source.name, source.options, post_store));
    } catch (const InputError& error) {
      // InputError promises that nothing was changed.
      if (source_counts.empty()) throw;
      source_counts.push_back({.source = source.name, .stopped = error.what()});
    }
  }
  return {std::move(source_counts), post_store.size()};
}

}  // namespace evenhand::api
