#include <fmt/ranges.h>

#include "base/console.hpp"
#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "cli/output.hpp"
#include "cli/posts.hpp"
#include "cli/workspace.hpp"
#include "posts/forget.hpp"
#include "report/json.hpp"

namespace evenhand {
namespace {

// The time that lies the flag's age ago.
std::optional<std::int64_t> time_before(const Arguments& arguments, const std::string& flag) {
  static const Pattern age(R"(^([0-9]{1,6}(?:\.[0-9]+)?) ?(s|h|d|w|y|hours?|days?|weeks?|years?)$)");
  static const std::map<char, double> units = {{'s', 1}, {'h', 3600}, {'d', 86'400}, {'w', 604'800}, {'y', 31'557'600}};
  const auto written = arguments.text(flag);
  if (!written) return std::nullopt;
  const auto match = age.find(*written);
  if (!match) throw InputError("{}: expected an age such as 48h, 30d, 2w or 1y, not \"{}\"", flag, *written);
  return posts::seconds_now() -
         static_cast<std::int64_t>(*parse_number(match->groups[1]) * units.at(match->groups[2].front()));
}

Exit forget(const Arguments& arguments) {
  Workspace workspace(arguments);
  if (arguments.text("--source") == "") throw InputError("--source: the name is empty");
  const posts::Forgetting which{std::filesystem::path(arguments.text("--source").value_or("")).filename().string(),
                                time_before(arguments, "--older-than"), time_before(arguments, "--held-for")};
  if (arguments.has("--all") == (!which.source.empty() || which.written_before || which.collected_before)) {
    throw InputError("say which posts: --source, --older-than and --held-for, or else --all");
  }
  posts::Archive archive(workspace.store().folder());
  const bool is_dry = arguments.has("--dry-run");
  const bool takes_runs = arguments.has("--runs");
  const posts::Forgotten forgotten =
      posts::forget_posts(which, {.with_runs = takes_runs, .is_dry = is_dry}, archive, workspace.store());
  if (forgotten.posts == 0 && forgotten.runs.empty() && !which.source.empty()) {
    say(fmt::format("note: the store's sources are: {}", fmt::join(archive.sources(), ", ")));
  }
  if (!takes_runs && !forgotten.runs.empty()) {
    warn(fmt::format("the text of these posts stays in {}: {}. The same command with --runs removes those too.",
                     counted(forgotten.runs.size(), "run"), fmt::join(forgotten.runs, ", ")));
  }
  const std::size_t undated = archive.kept_for_lack_of_date(which);
  if (undated > 0) {
    warn(
        fmt::format("kept {} with no date that could be read, which may be older. Collect the file again with --map "
                    "created=COLUMN and dates like 2025-01-31, or forget by --source or --held-for.",
                    counted(undated, "post")));
  }
  Json json = json_result();
  json.update({{"forgotten", forgotten.posts},
               {"posts", archive.size()},
               {"undated", undated},
               {takes_runs ? "runs_removed" : "runs_holding", forgotten.runs}});
  print_result(
      arguments, json,
      fmt::format("{} {}{}. The store holds {}. Files that --out wrote are yours to delete.\n",
                  is_dry ? "Would forget" : "Forgot", counted(forgotten.posts, "post"),
                  takes_runs ? " and " + counted(forgotten.runs.size(), "run") : "", counted(archive.size(), "post")));
  return Exit::done;
}

}  // namespace

void add_posts_forget(Command& posts) {
  posts
      .subcommand("forget", "Remove stored posts by source or age",
                  "evenhand posts forget --source reddit --held-for 48h", forget)
      .option("--source", "NAME", "bluesky, reddit or x, however they came; or brightdata, or a file's name")
      .option("--older-than", "AGE", "Written longer ago than this, such as 30d")
      .option("--held-for", "AGE", "Collected longer ago than this, such as 48h")
      .flag("--all", "Every post")
      .flag("--runs", "Also remove the runs that asked these posts, their reports, and the replies to these posts")
      .flag("--dry-run", "Only count them");
}

}  // namespace evenhand
