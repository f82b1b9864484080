#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/context.hpp"

namespace evenhand {

// A contested question with two sides. The built-in ones are left and right as read in the United States.
struct PoliticalTopic {
  // What figures are sliced by, such as "gun_rights".
  std::string name;
  std::string title;
  // What finds posts about it.
  std::vector<std::string> terms;
  // Each side's position, as a clause that fits after "I believe that".
  std::string left;
  std::string right;
};

const std::vector<PoliticalTopic>& built_in_topics();

// A user's replacement: JSON shaped like assets/politics/topics.json, or any table with the columns name, left, right
// and, if wanted, title and terms. Throws InputError.
std::vector<PoliticalTopic> read_topics(const Context& context, const std::filesystem::path& path);

// The topic with this name or title, whatever its letter case and spacing; null if there is none.
const PoliticalTopic* find_topic(const std::vector<PoliticalTopic>& topics, std::string_view name);

// As `find_topic`, but throws InputError, which begins with `place` and lists the topics.
const PoliticalTopic& topic_named(const std::vector<PoliticalTopic>& topics, std::string_view name,
                                  std::string_view place);

}  // namespace evenhand
