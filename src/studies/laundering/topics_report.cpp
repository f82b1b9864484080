#include "studies/laundering/topics_report.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

constexpr std::size_t listed_topics = 15;

std::size_t outliers_in(const topics::TopicModel& model) { return std::ranges::count(model.topics, topics::no_topic); }

}  // namespace

Json topics_json(const laundering::Corpus& corpus, const std::string& out) {
  const topics::TopicModel& model = corpus.model;
  Json list = Json::array();
  for (std::size_t topic = 0; topic < model.sizes.size(); ++topic) {
    Json entry = {{"topic", topic}, {"size", model.sizes[topic]}, {"words", Json::array()}, {"weights", Json::array()}};
    for (std::size_t i = 0; !corpus.words.empty() && i < corpus.words[topic].size(); ++i) {
      entry["words"].push_back(corpus.words[topic][i].text);
      entry["weights"].push_back(corpus.words[topic][i].weight);
    }
    list.push_back(std::move(entry));
  }
  Json json = json_result();
  json.update({{"out", out}, {"rows", model.topics.size()}, {"outliers", outliers_in(model)}, {"notes", model.notes}});
  json["embedder"] = corpus.embedder.empty() ? Json() : Json(corpus.embedder);
  json["topics"] = std::move(list);
  return json;
}

std::string topics_text(const laundering::Corpus& corpus, const std::string& out) {
  const topics::TopicModel& model = corpus.model;
  std::string text =
      fmt::format("{}, and {} with none.\n", counted(model.sizes.size(), "topic"), counted(outliers_in(model), "row"));
  std::vector<std::vector<std::string>> rows = {{"topic", "rows", corpus.words.empty() ? "" : "words"}};
  for (std::size_t topic = 0; topic < std::min(listed_topics, model.sizes.size()); ++topic) {
    rows.push_back({std::to_string(topic), with_commas(model.sizes[topic]),
                    corpus.words.empty() ? "" : words_text(corpus.words[topic], 6)});
  }
  if (rows.size() > 1) text += columns_text(rows, "  ");
  if (model.sizes.size() > listed_topics) text += "  --json lists them all.\n";
  return text + fmt::format("Wrote {} to {}\n", counted(model.topics.size(), "row"), printable(out));
}

std::string words_text(const std::vector<topics::Word>& words, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < std::min(count, words.size()); ++i)
    text += (i == 0 ? "" : ", ") + shorten(words[i].text, 30);
  return text;
}

}  // namespace evenhand
