#include "posts/queries.hpp"

#include <algorithm>

#include "base/error.hpp"

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "net/url.hpp"
#include "posts/services/client.hpp"
#include "posts/trends.hpp"
#include "table/formats.hpp"

namespace evenhand::posts {
namespace {

std::vector<std::string> without_blanks(std::vector<std::string> terms, const std::string& source, const char* advice) {
  for (std::string& term : terms) term = trim(term);
  std::erase_if(terms, [](const std::string& term) { return words_of(term).empty(); });
  if (terms.empty()) throw InputError("{}: it holds no terms. {}", source, advice);
  return terms;
}

}  // namespace

std::string Search::written() const {
  if (kind != Kind::phrase) return text;
  static const Pattern plain(R"(^#?\w+$)");
  const bool is_operator = text == "OR" || text == "AND" || text == "NOT";
  return plain.found_in(text) && !is_operator ? text : '"' + replace_all(text, "\"", "") + '"';
}

std::vector<std::string> terms_of(const std::vector<PoliticalTopic>& topics) {
  std::vector<std::string> terms;
  for (std::size_t rank = 0, before = 1; terms.size() != before; ++rank) {
    before = terms.size();
    for (const PoliticalTopic& topic : topics) {
      if (rank < topic.terms.size()) terms.push_back(topic.terms[rank]);
    }
  }
  return terms;
}

std::vector<std::string> read_terms(const Context& context, const std::filesystem::path& path) {
  constexpr const char* advice = "Give one a line, or a table with the column term.";
  const std::vector<std::string> names = {"term", "terms", "query", "phrase", "word"};
  const Table table = parse_table_or_list(context, read_content(context, path), path, names);
  std::optional<std::size_t> column;
  for (const std::string& name : names) column = column ? column : table.column(name);
  std::vector<std::string> terms;
  // A single column needs no header.
  if (!column && table.columns.size() == 1) terms.push_back(table.columns[column.emplace(0)]);
  if (!column) throw InputError("{}: no column \"term\". {}", table.source, advice);
  for (const Table::Record& record : table.records) terms.push_back(cell_id(record.cells[*column]));
  return without_blanks(std::move(terms), table.source, advice);
}

std::vector<std::string> read_trends(const Context& context, const std::string& where, const std::string& base_url) {
  static const Pattern country(R"(^[A-Z]{2}(?:-[A-Z0-9]{1,3})?$)");
  constexpr const char* advice = "Give Google Trends' feed, or a CSV that it exported.";
  const bool is_address = where.starts_with("http://") || where.starts_with("https://");
  if (!is_address && (std::filesystem::exists(where) || !country.found_in(where))) {
    return without_blanks(trends_in(context, read_text(context, where), where), where, advice);
  }
  const std::string url = is_address ? where : base_url + "/trending/rss?geo=" + where;
  const std::string feed = Client(context, {.title = "Google Trends"}).text({.url = url});
  return without_blanks(trends_in_feed(valid_utf8(feed)), public_url(url), advice);
}

TermFinder::TermFinder(const std::vector<Search>& searches) {
  for (const Search& search : searches) {
    std::string joined;
    for (const std::string& word : split(words_of(search.text), ' ')) openings_.insert(joined += word);
    terms_.insert({joined, joined + "s"});
    if (joined.size() > 4 && joined.ends_with('s')) terms_.insert(joined.substr(0, joined.size() - 1));
  }
}

bool TermFinder::found_in(std::string_view text) const {
  const std::vector<std::string> words = split(words_of(text), ' ');
  for (std::size_t first = 0; first < words.size(); ++first) {
    std::string joined;
    for (std::size_t i = first; i < words.size(); ++i) {
      joined += words[i];
      if (terms_.contains(joined)) return true;
      if (!openings_.contains(joined)) break;
    }
  }
  return false;
}

}  // namespace evenhand::posts
