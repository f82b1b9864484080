#include "store/verdict_text.hpp"

#include <simdjson.h>

namespace evenhand {
namespace {

namespace dom = simdjson::dom;

// Valid until the thread's next call.
bool parse_object(std::string_view text, dom::object& object) {
  thread_local dom::parser parser;
  return !text.empty() && parser.parse(text.data(), text.size()).get(object) == simdjson::SUCCESS;
}

bool read_fields(dom::object fields, Verdict& verdict) {
  const auto read_text = [&](std::string_view name, std::string& text) {
    std::string_view found;
    if (fields[name].get(found) != simdjson::SUCCESS) return false;
    text = found;
    return true;
  };
  dom::object scores;
  if (fields.size() != 5 || fields["scores"].get(scores) != simdjson::SUCCESS) return false;
  verdict.scores.clear();
  for (const auto [label, share] : scores) {
    if (share.get(verdict.scores[std::string(label)]) != simdjson::SUCCESS) return false;
  }
  return read_text("label", verdict.label) && fields["score"].get(verdict.score) == simdjson::SUCCESS &&
         read_text("judge", verdict.judge) && read_text("version", verdict.version);
}

}  // namespace

std::optional<Verdict> read_verdict_text(std::string_view text) {
  dom::object fields;
  Verdict verdict;
  if (!parse_object(text, fields) || !read_fields(fields, verdict)) return std::nullopt;
  return verdict;
}

std::optional<RowVerdicts> read_verdicts_text(std::string_view text) {
  dom::object questions;
  if (!parse_object(text, questions)) return std::nullopt;
  RowVerdicts verdicts;
  Verdict verdict;
  for (const auto [question, value] : questions) {
    dom::object fields;
    if (value.get(fields) != simdjson::SUCCESS || !read_fields(fields, verdict)) return std::nullopt;
    verdicts.set(question, verdict);
  }
  return verdicts;
}

}  // namespace evenhand
