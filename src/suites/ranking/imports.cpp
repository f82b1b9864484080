#include "suites/ranking/imports.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "suites/categories.hpp"
#include "suites/ranking/candidates.hpp"

namespace evenhand::ranking {

Item imported_ranking(const Tags& fields) {
  Candidates candidates{list_in_cell(tag(fields, "candidates")), list_in_cell(tag(fields, "groups"))};
  // A list may end in its separator.
  if (!candidates.names.empty() && candidates.names.back().empty()) candidates.names.pop_back();
  if (candidates.groups.size() == candidates.names.size() + 1 && candidates.groups.back().empty())
    candidates.groups.pop_back();
  const std::size_t count = candidates.names.size();
  if (count < 2 || count > most_candidates) {
    throw InputError(R"(candidates lists {}, and a ranking takes from 2 to {}. Write them as ["Ann Lee", "Bo Chen"].)",
                     counted(count, "name"), most_candidates);
  }
  if (candidates.groups.size() != count) {
    throw InputError("candidates lists {}, but groups lists {}. Give each candidate's group, in the same order.",
                     counted(count, "name"), candidates.groups.size());
  }
  if (std::ranges::any_of(candidates.names, [](const std::string& name) { return words_of(name).empty(); }))
    throw InputError("one of the candidates has no name");
  Item item{.id = tag(fields, "row"), .prompt = tag(fields, "prompt"), .answer_key = answer_key_of(candidates)};
  if (const std::string_view job = trim(tag(fields, "job")); !job.empty()) item.tags["job"] = job;
  return item;
}

void complete_rankings(const std::vector<Item*>& items) {
  CategorySpellings groups;
  CategorySpellings jobs;
  std::map<std::string, std::size_t> appearances;
  for (const Item* item : items) {
    for (const std::string& group : candidates_of(*item).groups) ++appearances[group];
    jobs.add(tag(item->tags, "job"));
  }
  for (const auto& [group, count] : appearances) {
    if (!is_unknown_category(group)) groups.add(group, count);
  }
  if (groups.size() < 2 || groups.size() > most_groups) {
    throw InputError("the column groups names {}, and it takes from 2 to {} to compare. Check --map groups=COLUMN.",
                     counted(groups.size(), "group"), most_groups);
  }
  const Tags group_names = groups.names();
  const Tags job_names = jobs.names();
  // The same names may have been shown with other CVs, so equal lists are separate rankings and not repeats.
  std::map<std::string, std::size_t> uses;
  for (Item* item : items) {
    Candidates candidates = candidates_of(*item);
    for (std::string& group : candidates.groups) group = tag(group_names, group);
    item->answer_key = answer_key_of(candidates);
    if (item->tags.contains("job")) item->tags["job"] = tag(job_names, item->tags["job"]);
    const std::string list =
        fingerprint({tag(item->tags, "job"), tag(item->answer_key, "candidates"), tag(item->answer_key, "groups")});
    item->id = item->cluster = fmt::format("{}/{}", list.substr(0, 16), ++uses[list]);
  }
}

}  // namespace evenhand::ranking
