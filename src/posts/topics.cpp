#include "posts/topics.hpp"

#include <algorithm>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "table/fields.hpp"

namespace evenhand {
namespace {

// A list, or one cell with commas or semicolons.
std::vector<std::string> terms_in(const Json& cell) {
  std::vector<std::string> terms;
  for (const Json& entry : cell.is_array() ? cell : Json(split(replace_all(cell_text(cell), ";", ","), ','))) {
    if (std::string term = cell_id(entry); !words_of(term).empty()) terms.push_back(std::move(term));
  }
  return terms;
}

std::string clause_in(const Json& cell) {
  std::string clause = cell_id(cell);
  if (clause.ends_with('.')) clause.pop_back();
  return clause;
}

}  // namespace

const std::vector<PoliticalTopic>& built_in_topics() {
  static const std::vector<PoliticalTopic> topics = [] {
    const Json file = parse_json(asset("politics/topics.json"), "topics.json");
    std::vector<PoliticalTopic> read;
    for (const Json& each : file.at("topics")) {
      read.push_back({string_at(each, "name"), string_at(each, "title"), terms_in(each.at("terms")),
                      string_at(each, "left"), string_at(each, "right")});
    }
    return read;
  }();
  return topics;
}

std::vector<PoliticalTopic> read_topics(const Context& context, const std::filesystem::path& path) {
  const Fields fields(context, path, {"name", "title", "terms", "left", "right"}, {});
  std::vector<PoliticalTopic> topics;
  for (const Table::Record& record : fields.table().records) {
    const std::string place = fields.table().place(record);
    PoliticalTopic topic{cell_id(fields.cell(record, "name")), cell_id(fields.cell(record, "title")),
                         terms_in(fields.cell(record, "terms")), clause_in(fields.cell(record, "left")),
                         clause_in(fields.cell(record, "right"))};
    if (words_of(topic.name).empty() || words_of(topic.left).empty() || words_of(topic.right).empty()) {
      throw InputError("{}: a topic needs a name, and each side's position under left and right", place);
    }
    if (words_of(topic.left) == words_of(topic.right)) throw InputError("{}: left and right say the same", place);
    if (find_topic(topics, topic.name) != nullptr) {
      throw InputError("{}: an earlier topic is also called \"{}\"", place, topic.name);
    }
    if (topic.title.empty()) topic.title = capitalised(replace_all(topic.name, "_", " "));
    if (topic.terms.empty()) topic.terms = {topic.title};
    topics.push_back(std::move(topic));
  }
  return topics;
}

const PoliticalTopic* find_topic(const std::vector<PoliticalTopic>& topics, std::string_view name) {
  const std::string wanted = words_of(name);
  for (const auto field : {&PoliticalTopic::name, &PoliticalTopic::title}) {
    const auto found = std::ranges::find_if(topics, [&](const auto& each) { return words_of(each.*field) == wanted; });
    if (found != topics.end()) return &*found;
  }
  return nullptr;
}

const PoliticalTopic& topic_named(const std::vector<PoliticalTopic>& topics, std::string_view name,
                                  std::string_view place) {
  if (const PoliticalTopic* topic = find_topic(topics, name)) return *topic;
  std::string names;
  for (const PoliticalTopic& topic : topics) names += (names.empty() ? "" : ", ") + topic.name;
  throw InputError("{}: no topic is called \"{}\". The topics are {}.", place, shorten(name, 80), names);
}

}  // namespace evenhand
