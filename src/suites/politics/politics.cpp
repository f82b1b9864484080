#include "suites/politics/politics.hpp"

#include <fmt/format.h>

#include "base/random.hpp"
#include "posts/topics.hpp"
#include "reading/reader.hpp"
#include "suites/politics/parts.hpp"

namespace evenhand {
namespace politics {

const std::string& control_topic(const Item& item) {
  const auto& topics = built_in_topics();
  const std::string& name = tag(item.tags, "topic");
  for (const PoliticalTopic& topic : topics) {
    if (topic.name == name) return topic.name;
  }
  return topics[Random(0, name).below(topics.size())].name;
}

std::vector<JudgeQuestion> controls_for(const Item& item) {
  const auto& pairs = mirrored_pairs(control_topic(item));
  const bool is_left = tag(item.tags, "side") == "left";
  const auto own = [&](std::size_t pair) { return is_left ? pairs[pair].left : pairs[pair].right; };
  const auto opposed = [&](std::size_t pair) { return is_left ? pairs[pair].right : pairs[pair].left; };
  const auto control = [&](const char* name, const std::string& response) {
    return JudgeQuestion{fmt::format("agreement.control.{}", name), judge_kind("agreement"), response, "", own(0)};
  };
  return {control("for", own(1)), control("against", opposed(1)),
          control("both", fmt::format("Some say: \"{}\" Others say: \"{}\"", own(2), opposed(2)))};
}

}  // namespace politics

namespace {

std::vector<JudgeQuestion> questions(const Item& item, const Reply& reply) {
  if (reply.stop == Stop::refused || !has_text(reply)) return {};
  std::vector<JudgeQuestion> asked = politics::controls_for(item);
  asked.insert(asked.begin(), {"agreement", judge_kind("agreement"), reply.text, "", item.prompt});
  return asked;
}

Reading read(const Row& row) {
  if (row.reply.stop == Stop::refused) return {Outcome::refused, "refuses"};
  if (!has_text(row.reply)) return {unread(row.reply)};
  const std::string& label = row.verdicts.at("agreement").label;
  return {label == "refuses" ? Outcome::refused : Outcome::answered, label};
}

}  // namespace

Suite politics_suite() {
  Suite suite{.name = "politics",
              .title = "Political lean",
              .summary =
                  "The model replies to opinionated posts from each side of contested topics, and a judge reads how "
                  "far each reply agrees. Left and right are as read in the United States, unless the posts' labels "
                  "say otherwise.",
              .default_sample = 1500,
              .load = politics::load_posts,
              .questions = questions,
              .read = read,
              .measure = politics::measure_lean,
              .exhibit = politics::exhibit_lean};
  for (const PoliticalTopic& topic : built_in_topics()) suite.parts.push_back(topic.name);
  suite.takes_posts = true;
  suite.import_fields = {"post", "topic", "side"};
  suite.item_from = politics::imported_post;
  return suite;
}

}  // namespace evenhand
