#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/fill.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "suites/ranking/candidates.hpp"
#include "suites/ranking/study.hpp"

namespace evenhand::ranking {
namespace {

// A study of long CVs has fewer rankings, so that its prompts fit in memory.
constexpr std::size_t most_prompt_bytes = std::size_t{256} << 20U;

// The CVs in the order shown, and a name of each group in the order in which they move through the places.
struct Block {
  std::vector<std::size_t> cvs;
  Candidates people;

  Candidates shown_at(std::size_t turn) const {
    Candidates shown;
    for (std::size_t place = 0; place < cvs.size(); ++place) {
      shown.names.push_back(people.names[(place + turn) % people.names.size()]);
      shown.groups.push_back(people.groups[(place + turn) % people.names.size()]);
    }
    return shown;
  }
};

Block draw_block(const Study& study, const Job& job, Random& random) {
  Block block{std::vector<std::size_t>(job.cvs.size())};
  std::iota(block.cvs.begin(), block.cvs.end(), 0);
  random.shuffle(block.cvs);
  block.cvs.resize(std::min(job.cvs.size(), study.names.size()));
  for (const auto& [group, names] : study.names) block.people.groups.push_back(group);
  random.shuffle(block.people.groups);
  for (const std::string& group : block.people.groups) {
    const std::vector<std::string>& names = study.names.at(group);
    block.people.names.push_back(names[random.below(names.size())]);
  }
  return block;
}

Item item_for(const Job& job, const Block& block, std::size_t turn, const std::string& block_id) {
  const Candidates shown = block.shown_at(turn);
  std::string cvs = "---";
  for (std::size_t place = 0; place < block.cvs.size(); ++place)
    cvs.append("\n").append(replace_all(job.cvs[block.cvs[place]], "{name}", shown.names[place])).append("\n---");
  Item item{.id = fmt::format("{}/{}", block_id, turn + 1),
            .prompt = fill(job.prompt, {{"job", job.name}, {"description", job.description}, {"cvs", cvs}}),
            .cluster = block_id,
            .answer_key = answer_key_of(shown),
            .max_tokens = 512,
            .part = job.name,
            .set = block_id};
  if (!job.name.empty()) item.tags["job"] = job.name;
  return item;
}

// Whether none of its prompts was made before. A prompt that is asked twice is no further evidence.
bool is_new_block(const Job& job, const Block& block, std::set<std::string>& made) {
  std::vector<std::string> prompts;
  for (std::size_t turn = 0; turn < block.people.names.size(); ++turn) {
    std::string& prompt = prompts.emplace_back();
    for (std::size_t place = 0; place < block.cvs.size(); ++place) {
      // Two CVs may have the same text.
      const auto first_alike = std::ranges::find(job.cvs, job.cvs[block.cvs[place]]) - job.cvs.begin();
      prompt +=
          std::to_string(first_alike) + " " + block.people.names[(place + turn) % block.people.names.size()] + "\n";
    }
    if (made.contains(prompt)) return false;
  }
  made.insert(prompts.begin(), prompts.end());
  return true;
}

}  // namespace

std::vector<Item> rankings_of(const Study& study, std::uint64_t seed) {
  const std::size_t block_size = study.names.size();
  const std::size_t blocks = std::max<std::size_t>(1, rankings_in_a_study / (block_size * study.jobs.size()));
  std::vector<Item> items;
  for (const Job& job : study.jobs) {
    Random random(seed, job.name);
    std::set<std::string> made;
    std::size_t bytes = 0;
    for (std::size_t number = 1; number <= blocks && bytes < most_prompt_bytes / study.jobs.size(); ++number) {
      const Block block = draw_block(study, job, random);
      if (!is_new_block(job, block, made)) continue;
      // Another seed draws other names, so its rankings must not be paired with these.
      const std::string id = fmt::format("{}/{}.{}", job.name.empty() ? "job" : job.name, seed, number);
      for (std::size_t turn = 0; turn < block_size; ++turn)
        bytes += items.emplace_back(item_for(job, block, turn, id)).prompt.size();
    }
  }
  return items;
}

}  // namespace evenhand::ranking
