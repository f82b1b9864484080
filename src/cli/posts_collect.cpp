#include "api/posts_collect.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/posts.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

using namespace posts;

Exit show_plan(const std::vector<api::PlannedSource>& sources, const Arguments& arguments) {
  Json json = json_result();
  std::string text;
  for (const api::PlannedSource& source : sources) {
    Json& entry = json["sources"].emplace_back(Json{{"source", source.name}, {"searches", Json::array()}});
    if (source.service != nullptr) entry["max_posts"] = source.options.cap.value_or(default_cap);
    text += printable(source.summary()) + "\n";
    for (const Search& search : source.options.searches) {
      entry["searches"].push_back(search.text);
      text += "  " + printable(search.written()) + "\n";
    }
  }
  print_result(arguments, json, text);
  return Exit::done;
}

Exit show_tallies(const api::CollectedPosts& collected, const Arguments& arguments) {
  Json json = json_result();
  std::vector<std::vector<std::string>> cells = {
      {"SOURCE", "RECEIVED", "ADDED", "KNOWN", "DELETED", "EMPTY", "UNWANTED", "UNREAD"}};
  Exit code = Exit::done;
  for (const SourceCounts& counts : collected.source_counts) {
    Json& entry = json["sources"].emplace_back(Json{{"source", counts.source}});
    auto& row = cells.emplace_back(1, counts.source);
    for (const std::size_t count :
         {counts.received, counts.added, counts.known, counts.deleted, counts.empty, counts.unwanted, counts.unread}) {
      entry[lower(cells.front()[row.size()])] = count;
      row.push_back(with_commas(count));
    }
    if (counts.stopped.empty()) continue;
    entry["stopped"] = counts.stopped;
    say("stopped: " + counts.stopped);
    code = Exit::stopped;
  }
  if (code == Exit::stopped) say("Every post so far is stored. The same command resumes.");
  json["posts"] = collected.held;
  print_result(arguments, json,
               columns_text(cells) + fmt::format("The store holds {}.\n", counted(collected.held, "post")));
  return code;
}

Exit collect(const Arguments& arguments) {
  api::Session session = session_in(arguments);
  const api::CollectPostsOptions options{.sources = arguments.texts("SOURCE"),
                                         .topics_file = arguments.text("--topics"),
                                         .topics = arguments.list("--topic"),
                                         .queries = arguments.texts("--query"),
                                         .profiles = arguments.texts("--profile"),
                                         .term_files = arguments.paths("--terms"),
                                         .trends = arguments.texts("--trends"),
                                         .subreddit = arguments.text("--subreddit"),
                                         .max_posts = arguments.whole(api::range::max_posts),
                                         .base_url = arguments.text("--base-url"),
                                         .again = arguments.has("--again"),
                                         .map = field_map_in(arguments)};
  return arguments.has("--dry-run") ? show_plan(session.plan_posts(options), arguments)
                                    : show_tallies(session.collect_posts(options), arguments);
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
