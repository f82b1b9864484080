#include "studies/laundering/topics_report.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "report/document_text.hpp"
#include "report/json.hpp"
#include "studies/laundering/topic_exhibits.hpp"

namespace evenhand {
namespace {

constexpr std::size_t listed_topics = 15;

std::size_t outliers_in(const topics::TopicModel& model) { return std::ranges::count(model.topics, topics::no_topic); }

exhibits::Document topics_document(const laundering::Corpus& corpus, const std::string& out) {
  const topics::TopicModel& model = corpus.model;
  exhibits::Table table{{"topic", "rows", corpus.words.empty() ? "" : "words"}};
  for (std::size_t topic = 0; topic < std::min(listed_topics, model.sizes.size()); ++topic) {
    table.rows.push_back({std::to_string(topic), with_commas(model.sizes[topic]),
                          corpus.words.empty() ? "" : laundering::words_text(corpus.words[topic], 6)});
  }
  exhibits::Document document{"topics"};
  std::vector<exhibits::Any>& parts = document.opening.exhibits;
  parts.emplace_back(exhibits::Paragraph{
      fmt::format("{}, and {} with none.", counted(model.sizes.size(), "topic"), counted(outliers_in(model), "row"))});
  if (!table.rows.empty()) parts.emplace_back(std::move(table));
  if (model.sizes.size() > listed_topics) parts.emplace_back(exhibits::List{{"--json lists them all."}});
  parts.emplace_back(exhibits::Paragraph{fmt::format("Wrote {} to {}", counted(model.topics.size(), "row"), out)});
  return document;
}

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
  return document_text(topics_document(corpus, out));
}

}  // namespace evenhand
