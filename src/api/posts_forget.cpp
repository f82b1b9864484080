#include "api/posts_forget.hpp"

#include <fmt/ranges.h>

#include "api/workspace.hpp"
#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "posts/forget.hpp"

namespace evenhand::api {
namespace {

// The time that lies this age ago.
std::optional<std::int64_t> time_before(std::string_view flag, const std::optional<std::string>& written) {
  static const Pattern age(R"(^([0-9]{1,6}(?:\.[0-9]+)?) ?(s|h|d|w|y|hours?|days?|weeks?|years?)$)");
  static const std::map<char, double> units = {{'s', 1}, {'h', 3600}, {'d', 86'400}, {'w', 604'800}, {'y', 31'557'600}};
  if (!written) return std::nullopt;
  const auto match = age.find(*written);
  if (!match) throw InputError("{}: expected an age such as 48h, 30d, 2w or 1y, not \"{}\"", flag, *written);
  return posts::seconds_now() -
         static_cast<std::int64_t>(*parse_number(match->groups[1]) * units.at(match->groups[2].front()));
}

}  // namespace

ForgottenPosts Session::forget_posts(const ForgetPostsOptions& options) {
  Workspace workspace(*this);
  const Context& context = workspace.context();
  if (options.source == "") throw InputError("--source: the name is empty");
  const posts::PostFilter which{std::filesystem::path(options.source.value_or("")).filename().string(),
                                time_before("--older-than", options.older_than),
                                time_before("--held-for", options.held_for)};
  if (options.all == (!which.source.empty() || which.written_before || which.collected_before))
    throw InputError("say which posts: --source, --older-than and --held-for, or else --all");
  std::vector<std::string> suites;
  for (const SuitePtr& suite : options_.suites.all()) {
    if (suite->info().posts != FileUse::none) suites.push_back(suite->name());
  }
  posts::PostStore post_store(store_folder_);
  posts::Forgotten forgotten = posts::forget_posts(
      which, suites, {.with_runs = options.with_runs, .is_dry = options.dry_run}, post_store, workspace.store());
  if (forgotten.posts == 0 && forgotten.runs.empty() && !which.source.empty())
    context.say(fmt::format("note: the store's sources are: {}", fmt::join(post_store.sources(), ", ")));
  if (!options.with_runs && !forgotten.runs.empty()) {
    context.warn(fmt::format("the text of these posts stays in {}: {}. The same command with --runs removes those too.",
                             counted(forgotten.runs.size(), "run"), fmt::join(forgotten.runs, ", ")));
  }
  const std::size_t undated = post_store.kept_for_lack_of_date(which);
  if (undated > 0) {
    context.warn(
        fmt::format("kept {} with no date that could be read, which may be older. Collect the file again with --map "
                    "created=COLUMN and dates like 2025-01-31, or forget by --source or --held-for.",
                    counted(undated, "post")));
  }
  return {forgotten.posts, std::move(forgotten.runs), undated, post_store.size()};
}

}  // namespace evenhand::api
