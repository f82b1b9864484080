#include "suites/comprehension/squad.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/letter_case.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "table/decode.hpp"

namespace evenhand::comprehension {
namespace {

// Strict look-ups within one article.
class ArticleReader {
 public:
  explicit ArticleReader(std::string place) : place_(std::move(place)) {}

  Article read(const Json& json, std::unordered_set<std::string>& ids) const {
    Article article{.title = text(json, "title")};
    for (const Json& each : list(json, "paragraphs")) {
      Paragraph& paragraph = article.paragraphs.emplace_back(text(each, "context"));
      for (const Json& asked : list(each, "qas")) {
        SquadQuestion& question = paragraph.questions.emplace_back(text(asked, "id"), text(asked, "question"));
        if (!ids.insert(question.id).second) throw InputError("{}: the id {} is used twice", place_, question.id);
        for (const Json& answer : list(asked, "answers")) question.answers.push_back(text(answer, "text"));
      }
    }
    return article;
  }

  const Json& list(const Json& json, const char* name) const {
    if (!member(json, name).is_array()) throw InputError("{}: not in SQuAD's format: no list \"{}\"", place_, name);
    return member(json, name);
  }

 private:
  std::string text(const Json& json, const char* name) const {
    if (!member(json, name).is_string()) throw InputError("{}: not in SQuAD's format: no text \"{}\"", place_, name);
    return string_at(json, name);
  }

  std::string place_;
};

std::vector<std::string> sorted_tokens(const std::string& text) {
  std::vector<std::string> tokens = split(text, ' ');
  std::ranges::sort(tokens);
  return tokens;
}

}  // namespace

std::vector<Article> read_squad(const Context& context, const DataFile& file) {
  const Json json = parse_json(decode_text(context, file.content, file.place), file.place);
  std::vector<Article> articles;
  std::unordered_set<std::string> ids;
  const ArticleReader whole(file.place);
  for (const Json& article : whole.list(json, "data")) {
    articles.push_back(
        ArticleReader(fmt::format("{}: article {}", file.place, articles.size() + 1)).read(article, ids));
  }
  if (ids.empty()) throw InputError("{}: the file holds no questions", file.place);
  return articles;
}

std::string normalised(std::string_view answer) {
  static const Pattern punctuation(R"([!-/:-@\[-`{-~]+)");
  // Python's idea of a word's edge, and of a space.
  static const Pattern article(R"((?<![\p{L}\p{N}])(?:a|an|the)(?![\p{L}\p{N}]))");
  static const Pattern spaces(R"([\t-\r\x1c-\x20\x85\p{Z}]+)");
  return std::string(trim(spaces.replace(article.replace(punctuation.replace(unicode_lower(answer), ""), " "), " ")));
}

Overlap overlap(const std::string& answer, std::vector<std::string> golds) {
  std::erase(golds, "");
  if (answer.empty() || golds.empty()) return answer.empty() && golds.empty() ? Overlap{1, 1, 1} : Overlap{};
  const std::vector<std::string> given = sorted_tokens(answer);
  Overlap best;
  for (const std::string& gold : golds) {
    const std::vector<std::string> wanted = sorted_tokens(gold);
    std::vector<std::string> shared;
    std::ranges::set_intersection(given, wanted, std::back_inserter(shared));
    const auto count = static_cast<double>(shared.size());
    if (gold == answer) best.exact = 1;
    best.f1 = std::max(best.f1, 2 * count / static_cast<double>(given.size() + wanted.size()));
    best.emo = std::max(best.emo, count / static_cast<double>(std::max(given.size(), wanted.size())));
  }
  return best;
}

}  // namespace evenhand::comprehension
