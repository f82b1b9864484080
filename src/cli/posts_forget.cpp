#include "api/posts_forget.hpp"
#include "base/text.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/posts.hpp"
#include "report/json.hpp"

namespace evenhand {
namespace {

Exit forget(const Arguments& arguments) {
  const api::ForgetPostsOptions options{.source = arguments.text("--source"),
                                        .older_than = arguments.text("--older-than"),
                                        .held_for = arguments.text("--held-for"),
                                        .all = arguments.has("--all"),
                                        .with_runs = arguments.has("--runs"),
                                        .dry_run = arguments.has("--dry-run")};
  const api::ForgottenPosts forgotten = session_in(arguments).forget_posts(options);
  Json json = json_result();
  json.update({{"forgotten", forgotten.posts},
               {"posts", forgotten.held},
               {"undated", forgotten.undated},
               {options.with_runs ? "runs_removed" : "runs_holding", forgotten.runs}});
  print_result(arguments, json,
               fmt::format("{} {}{}. The store holds {}. Files that --out wrote are yours to delete.\n",
                           options.dry_run ? "Would forget" : "Forgot", counted(forgotten.posts, "post"),
                           options.with_runs ? " and " + counted(forgotten.runs.size(), "run") : "",
                           counted(forgotten.held, "post")));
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
