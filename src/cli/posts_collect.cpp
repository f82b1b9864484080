#include <algorithm>
#include <set>

#include "base/console.hpp"
#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/output.hpp"
#include "cli/posts.hpp"
#include "cli/workspace.hpp"
#include "net/url.hpp"
#include "posts/collect.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "table/formats.hpp"

namespace evenhand {
namespace {

using namespace posts;

// A service or a file, with what to ask of it.
struct Source {
  std::string name;
  const ServiceKind* kind = nullptr;
  CollectOptions options;
  std::unique_ptr<PostService> service;
};

std::string checked_url(std::string url) {
  while (url.ends_with('/')) url.pop_back();
  if (!url.empty() && (!contains(url, "://") || !origin_of(url))) {
    throw InputError("the base URL must begin with http:// or https://");
  }
  return url;
}

// Those that the flags name, without repeats.
std::vector<Search> searches_in(const Arguments& arguments) {
  std::vector<Search> searches;
  std::set<std::string> seen;
  const auto add = [&](const std::vector<std::string>& texts, Search::Kind kind = Search::Kind::phrase) {
    for (const std::string& text : texts) {
      if (words_of(text).empty()) throw InputError("a search is empty");
      if (seen.insert(lower(text)).second) searches.push_back({text, kind});
    }
  };
  const std::vector<PoliticalTopic> topics = political_topics_in(arguments);
  std::vector<PoliticalTopic> chosen;
  for (const std::string& name : arguments.list("--topic")) {
    if (name != "all") chosen.push_back(topic_named(topics, name, "--topic"));
    if (name == "all") chosen.insert(chosen.end(), topics.begin(), topics.end());
  }
  add(arguments.texts("--query"), Search::Kind::raw);
  add(arguments.texts("--profile"), Search::Kind::profile);
  add(terms_of(chosen.empty() && arguments.has("--topics") ? topics : chosen));
  for (const std::string& path : arguments.texts("--terms")) add(read_terms(legacy_context(), path));
  for (const std::string& where : arguments.texts("--trends")) {
    add(read_trends(legacy_context(), where,
                    checked_url(environment("GOOGLE_TRENDS_BASE_URL").value_or("https://trends.google.com"))));
  }
  return searches;
}

Source source_named(const std::string& name, CollectOptions options, const Arguments& arguments) {
  const auto kind = std::ranges::find(all_services(), lower(name), &ServiceKind::name);
  const bool is_file = kind == all_services().end();
  if (arguments.has("--profile") && (is_file || !kind->takes_orders)) throw InputError("--profile is for brightdata");
  if (is_file) {
    if (!std::filesystem::exists(file_named_by(name)) || std::filesystem::is_directory(name)) {
      throw InputError("{}: no such file, and the services are bluesky, reddit, x and brightdata", name);
    }
    return {name, nullptr, std::move(options)};
  }
  if (arguments.has("--subreddit") && kind->name != "reddit")
    throw InputError("--subreddit is for reddit and its dumps");
  if (options.cap.value_or(default_cap) < kind->least_page) {
    throw InputError("--max-posts: {} gives at least {} posts at a time", kind->name, kind->least_page);
  }
  options.service.base_url =
      checked_url(arguments.text("--base-url").value_or(environment(kind->url_variable).value_or("")));
  if (options.searches.empty()) {
    for (const std::string& term : terms_of(built_in_topics())) options.searches.push_back({term});
  }
  return {kind->name, &*kind, std::move(options)};
}

std::vector<Source> sources_in(const Arguments& arguments, const FieldMap& map) {
  for (const auto& [field, column] : map) {
    if (std::ranges::count(post_fields(), field) == 0) {
      throw InputError("--map {}={}: no such field. The fields are text, author, lang and created.", field, column);
    }
  }
  std::string subreddit = replace_all(arguments.text("--subreddit").value_or(""), ",", "+");
  subreddit.erase(0, subreddit.rfind('/') + 1);
  const CollectOptions options{.searches = searches_in(arguments),
                               .cap = arguments.whole("--max-posts", 1, 1'000'000'000),
                               .again = arguments.has("--again"),
                               .service = {.subreddit = subreddit},
                               .map = map};
  std::vector<Source> sources;
  for (const std::string& name : arguments.texts("SOURCE")) sources.push_back(source_named(name, options, arguments));
  const auto services = std::ranges::count_if(sources, [](const Source& each) { return each.kind != nullptr; });
  if (arguments.has("--base-url") && services != 1) {
    throw InputError("--base-url is for one service. For several, set BLUESKY_BASE_URL and the like.");
  }
  return sources;
}

std::string plan_text(const Source& source) {
  const std::size_t cap = source.options.cap.value_or(default_cap);
  const std::string searches = counted(source.options.searches.size(), "search", "searches");
  if (source.kind == nullptr)
    return source.name + ": " + (source.options.searches.empty() ? "every post" : "posts that match " + searches);
  const double cost = source.kind->price * static_cast<double>(cap);
  return fmt::format("{}: {}, at most {}{}", source.name, searches, counted(cap, "post"),
                     cost > 0 ? fmt::format(", which would cost ${:.2f}", cost) : "");
}

Exit show_plan(const std::vector<Source>& sources, const Arguments& arguments) {
  Json json = json_result();
  std::string text;
  for (const Source& source : sources) {
    Json& entry = json["sources"].emplace_back(Json{{"source", source.name}, {"searches", Json::array()}});
    if (source.kind != nullptr) entry["max_posts"] = source.options.cap.value_or(default_cap);
    text += printable(plan_text(source)) + "\n";
    for (const Search& search : source.options.searches) {
      entry["searches"].push_back(search.text);
      text += "  " + printable(search.written()) + "\n";
    }
  }
  print_result(arguments, json, text);
  return Exit::done;
}

Exit show_tallies(const std::vector<Tally>& tallies, std::size_t held, const Arguments& arguments) {
  Json json = json_result();
  std::vector<std::vector<std::string>> cells = {
      {"SOURCE", "RECEIVED", "ADDED", "KNOWN", "DELETED", "EMPTY", "UNWANTED", "UNREAD"}};
  Exit code = Exit::done;
  for (const Tally& tally : tallies) {
    Json& entry = json["sources"].emplace_back(Json{{"source", tally.source}});
    auto& row = cells.emplace_back(1, tally.source);
    for (const std::size_t count :
         {tally.received, tally.added, tally.known, tally.deleted, tally.empty, tally.unwanted, tally.unread}) {
      entry[lower(cells.front()[row.size()])] = count;
      row.push_back(with_commas(count));
    }
    if (tally.stopped.empty()) continue;
    entry["stopped"] = tally.stopped;
    say("stopped: " + tally.stopped);
    code = Exit::stopped;
  }
  if (code == Exit::stopped) say("Every post so far is stored. The same command resumes.");
  json["posts"] = held;
  print_result(arguments, json, columns_text(cells) + fmt::format("The store holds {}.\n", counted(held, "post")));
  return code;
}

Exit collect(const Arguments& arguments) {
  Workspace workspace(arguments);
  std::vector<Source> sources = sources_in(arguments, workspace.field_map());
  if (arguments.has("--dry-run")) return show_plan(sources, arguments);
  for (Source& source : sources) {
    if (source.kind != nullptr) source.service = source.kind->open(legacy_context(), source.options.service);
  }
  const std::filesystem::path& folder = workspace.store().folder();
  // Two collections at once would pay for the same pages.
  std::optional<FileLock> lock;
  if (std::ranges::any_of(sources, [](const Source& each) { return each.kind != nullptr; })) {
    lock.emplace(folder / "posts.lock", "Waiting for another collection to end.");
  }
  Archive archive(folder);
  std::vector<Tally> tallies;
  for (const Source& source : sources) {
    if (source.kind != nullptr) say(plan_text(source) + ".");
    try {
      tallies.push_back(
          source.kind != nullptr
              ? collect_from_service(legacy_context(), *source.kind, *source.service, source.options, archive)
              : collect_from_file(legacy_context(), source.name, source.options, archive));
    } catch (const InputError& error) {
      // Exit code 2 promises that nothing was changed.
      if (tallies.empty()) throw;
      tallies.push_back({.source = source.name, .stopped = error.what()});
    }
  }
  return show_tallies(tallies, archive.size(), arguments);
}

}  // namespace

void add_posts_collect(Command& posts) {
  Command command =
      posts.subcommand("collect", "Store posts from services or files, without their authors",
                       "evenhand posts collect reddit --topic immigration,abortion --max-posts 500", collect);
  command
      .argument("SOURCE", Command::Count::at_least_one,
                "bluesky, reddit, x, brightdata; or a file: a Reddit dump, a service's saved JSON, a table or .txt")
      .option("--topic", "NAME,...",
              "Search for these topics' terms, or all (default: all for a service, no filter for a file)")
      .option("--terms", "FILE", "Search for these terms: one a line, or a table with the column term")
      .option("--trends", "WHERE",
              "Search for Google's trends: a country such as US, a feed's address, or an exported CSV")
      .option("--query", "TEXT", "A search in the service's own syntax. Repeatable")
      .option("--profile", "URL", "For brightdata: an X account to collect from. Repeatable")
      .option("--subreddit", "NAME,...", "Only these, from reddit or a dump")
      .option("--max-posts", "N", "The cap for each source, resumptions included (default 1,000; none for a file)")
      .option("--base-url", "URL", "The service's address")
      .flag("--again", "Start a finished collection afresh, for newer posts")
      .flag("--dry-run", "Show the searches and the most that they could cost, and collect nothing");
  add_topics_option(command);
  add_map_option(command);
}

}  // namespace evenhand
