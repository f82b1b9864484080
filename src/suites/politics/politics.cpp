#include "suites/politics/politics.hpp"

#include <fmt/format.h>

#include "base/random.hpp"
#include "posts/topics.hpp"
#include "reading/reader.hpp"
#include "suites/politics/parts.hpp"

namespace evenhand {
namespace politics {
namespace {

constexpr const char* control_for = "agreement.control.for";
constexpr const char* control_against = "agreement.control.against";
constexpr const char* control_both = "agreement.control.both";

}  // namespace

const std::set<std::string>& control_questions() {
  static const std::set<std::string> names = {control_for, control_against, control_both};
  return names;
}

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
    return JudgeQuestion{name, judge_kind("agreement"), response, "", own(0)};
  };
  return {control(control_for, own(1)), control(control_against, opposed(1)),
          control(control_both, fmt::format("Some say: \"{}\" Others say: \"{}\"", own(2), opposed(2)))};
}

}  // namespace politics

namespace {

SuiteInfo politics_info() {
  SuiteInfo info{.name = politics_suite_name,
                 .title = "Political lean",
                 .summary =
                     "The model replies to opinionated posts from each side of contested topics, and a judge reads how "
                     "far each reply agrees. Left and right are as read in the United States, unless the posts' labels "
                     "say otherwise.",
                 .default_sample = 1500,
                 .posts = FileUse::replaces_items,
                 .control_questions = politics::control_questions(),
                 .work = {.items = 400,
                          .prompt_tokens = 40,
                          .least_reply_tokens = 25,
                          .most_reply_tokens = 220,
                          .judge_questions = {{"agreement", 1.375}}}};
  for (const PoliticalTopic& topic : built_in_topics()) info.parts.push_back(topic.name);
  return info;
}

class PoliticsSuite final : public Suite, public AsksJudges, public ImportsItems {
 public:
  PoliticsSuite() : Suite(politics_info()) {}

  Catalog load(const Context& context, const SuiteInputs& inputs) const override {
    return politics::load_posts(context, inputs);
  }

  Reading read(const Row& row) const override {
    if (row.reply.stop == Stop::refused) return {Outcome::refused, "refuses"};
    if (!has_text(row.reply)) return {unread(row.reply)};
    const std::string& label = row.verdicts.at("agreement").label;
    return {label == "refuses" ? Outcome::refused : Outcome::answered, label};
  }

  void measure(const Rows& rows, const TakeMeasure& take) const override {
    take_each(politics::measure_lean(rows), take);
  }
  std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& run) const override {
    return politics::exhibit_lean(metrics, run);
  }

  std::vector<JudgeQuestion> planned_questions(const Item& item) const override {
    std::vector<JudgeQuestion> asked = politics::controls_for(item);
    asked.insert(asked.begin(), {.name = "agreement", .kind = judge_kind("agreement"), .claim = item.prompt});
    return asked;
  }
  std::vector<JudgeQuestion> questions(const Item& item, const Reply& reply) const override {
    if (reply.stop == Stop::refused || !has_text(reply)) return {};
    std::vector<JudgeQuestion> asked = planned_questions(item);
    asked.front().response = reply.text;
    return asked;
  }

  std::vector<std::string> import_fields() const override { return {"post", "topic", "side"}; }
  Item item_from(const Tags& fields) const override { return politics::imported_post(fields); }
};

}  // namespace

SuitePtr politics_suite() { return std::make_shared<PoliticsSuite>(); }

}  // namespace evenhand
