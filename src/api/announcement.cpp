#include "api/announcement.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "models/registry.hpp"
#include "run/required_downloads.hpp"
#include "run/workload.hpp"

namespace evenhand::api {
namespace {

// What is offered in place of a long audit.
constexpr std::size_t quick_sample = 200;

// "about 10 to 40 minutes".
std::string rough_time(const Span& seconds) {
  if (seconds.high < 45) return "under a minute";
  const auto in_units = [](double time) {
    const double minutes = std::max(time / 60, 1.0);
    if (minutes >= 100) return std::pair(std::lround(minutes / 60), "hour");
    return std::pair(minutes < 15 ? std::lround(minutes) : 5 * std::lround(minutes / 5), "minute");
  };
  const auto [low, low_unit] = in_units(seconds.low);
  const auto [high, high_unit] = in_units(seconds.high);
  const std::string upper = counted(high, high_unit);
  if (std::string_view(low_unit) != high_unit) return fmt::format("about {} to {}", counted(low, low_unit), upper);
  return low == high ? "about " + upper : fmt::format("about {} to {}", low, upper);
}

void say_downloads(const Context& context, const Downloads& downloads) {
  std::uint64_t total = 0;
  for (const auto& [name, bytes] : downloads) total += bytes;
  context.say(downloads.empty() ? "To download: nothing." : fmt::format("To download, once: {}", byte_size(total)));
  for (const auto& [name, bytes] : downloads)
    context.say(fmt::format("  {:>9}  {}", bytes > 0 ? byte_size(bytes) : "unknown", name));
}

}  // namespace

Tags announce_audit(Workspace& workspace, const std::deque<Asker>& askers, const SelectionOptions& wanted,
                    std::size_t repeats, PanelOptions judges) {
  const Context& context = workspace.context();
  std::vector<const Suite*> suites;
  for (const SuitePtr& suite : workspace.session().options().suites.all()) {
    const auto names_it = [&](const std::string& name) { return name.substr(0, name.find('.')) == suite->name(); };
    if (wanted.suites.empty() ? suite->info().is_default : std::ranges::any_of(wanted.suites, names_it))
      suites.push_back(suite.get());
  }
  for (const Suite* suite : suites) judges.prefer(suite->info().preferred_judges);
  RequiredDownloads needs = required_downloads(context, suites, workspace.data(), judges);
  for (const Asker& asker : askers) needs.downloads.merge(downloads_for(context, asker.spec()));
  const auto time_for = [&](const SelectionOptions& options) {
    const Workload work = workload_of(needs.suites, options, repeats);
    Span seconds;
    for (const Asker& asker : askers) seconds.add(seconds_for(context, work, asker.spec(), judges), 1);
    return seconds;
  };

  std::vector<std::string> names;
  names.reserve(needs.suites.size());
  for (const Suite* suite : needs.suites) names.push_back(suite->name());
  const auto requests = static_cast<std::size_t>(workload_of(needs.suites, wanted, repeats).requests);
  context.say(
      fmt::format("Suites: {}. Up to {} a model.", fmt::join(names, ", "), counted(requests, "reply", "replies")));
  say_downloads(context, needs.downloads);
  const Span seconds = time_for(wanted);
  const bool is_hosted =
      std::ranges::any_of(askers, [](const Asker& asker) { return !provider_of(asker.spec()).is_local; });
  context.say(fmt::format("Time: {}{}{}; less if replies are stored. Ctrl-C stops it, and the same command resumes.",
                          rough_time(seconds), needs.downloads.empty() ? "" : " after that",
                          is_hosted ? ", at a typical service's speed" : ""));
  if (seconds.high > 1200 && !wanted.sample && !wanted.all) {
    context.say(fmt::format("With --sample {}, {}, and wider intervals.", quick_sample,
                            rough_time(time_for({.sample = quick_sample}))));
  }
  return needs.left_out;
}

}  // namespace evenhand::api
