#include "posts/trends.hpp"

#include <algorithm>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "posts/post.hpp"
#include "table/csv.hpp"

namespace evenhand::posts {
namespace {

// A trend can list hundreds, which would crowd out the other trends.
constexpr std::size_t related_terms_a_trend = 3;

using ExportLines = std::vector<std::vector<std::string>>;

std::vector<std::string> trends_in_table(const Table& table) {
  static const Pattern other_commas("[、，،]");
  // Headers are translated, but the order of the columns is not.
  const std::size_t trend = table.column("Trends").value_or(0);
  const std::size_t breakdown = table.column("Trend breakdown").value_or(4);
  std::vector<std::string> terms;
  std::vector<std::string> related;
  for (const Table::Record& record : table.records) {
    terms.push_back(cell_id(record.cells[trend]));
    if (breakdown >= record.cells.size()) continue;
    std::size_t taken = 0;
    for (const std::string& term : split(other_commas.replace(cell_text(record.cells[breakdown]), ","), ',')) {
      if (!contains(words_of(term), words_of(terms.back())) && taken++ < related_terms_a_trend) related.push_back(term);
    }
  }
  terms.insert(terms.end(), related.begin(), related.end());
  return terms;
}

// A spreadsheet may have saved the export again with its own separator.
ExportLines export_lines(const std::string& text) {
  const auto with_values = [](const ExportLines& lines) {
    return std::ranges::count_if(lines, [](const auto& cells) { return cells.size() > 1; });
  };
  ExportLines best;
  for (const char separator : {'\t', ';', ','}) {
    ExportLines lines = csv_lines(text, separator);
    if (best.empty() || with_values(lines) > with_values(best)) best = std::move(lines);
  }
  return best;
}

// A header such as "Week,tariffs: (United States),taxes: (United States)".
std::vector<std::string> compared_terms(const ExportLines& lines) {
  static const Pattern heading(R"(\A(.+?)\h?[:：]\h?[(（].*[)）]\z)");
  std::vector<std::string> terms;
  for (const auto& cells : lines) {
    for (std::size_t i = 1; i < cells.size(); ++i) {
      if (const auto match = cells[i].size() < 500 ? heading.find(cells[i]) : std::nullopt)
        terms.emplace_back(match->groups[1]);
    }
  }
  return terms;
}

// Under a heading of one cell, such as "RISING", each line is a term and its score, its growth or a word for
// "Breakout". Newer exports have one header instead, over the term, a score from 0 to 100 and its growth.
std::vector<std::string> related_terms(const ExportLines& lines) {
  static const Pattern score(R"(\A(?:<\h?)?\d{1,3}\z)");
  const auto is_scored = [](const auto& cells) { return cells.size() == 3 && score.found_in(cells[1]); };
  const bool has_one_header =
      lines.size() > 1 && lines[0].size() == 3 && std::all_of(lines.begin() + 1, lines.end(), is_scored);
  std::vector<std::string> terms;
  bool is_under_heading = false;
  for (const auto& cells : lines) {
    if (is_under_heading && cells.size() > 1) terms.push_back(cells[0]);
    // The lines that give the category and the search have a colon.
    const bool is_heading = cells.size() == 1 && !contains(cells[0], ":") && !contains(cells[0], "：");
    is_under_heading = is_under_heading || is_heading || has_one_header;
  }
  return terms;
}

}  // namespace

std::vector<std::string> trends_in_feed(const std::string& text) {
  static const Pattern title(R"((?s)<item[\s>].*?<title>\s*(?|<!\[CDATA\[(.*?)\]\]>|(.*?))\s*</title>)");
  std::vector<std::string> terms;
  for (const Match& match : title.find_all(text)) terms.push_back(unescaped(match.groups[1]));
  return terms;
}

std::vector<std::string> trends_in(const Context& context, const std::string& text, const std::string& source) {
  static const Pattern trending(R"((?im)^\W*Trends"?\s*(?:[,;\t]|$)|/explore\?)");
  if (trim(text).starts_with('<')) return trends_in_feed(text);
  if (trending.found_in(text)) return trends_in_table(parse_csv(context, text, source, {"Trends", "Trend breakdown"}));
  const ExportLines lines = export_lines(text);
  const std::vector<std::string> related = related_terms(lines);
  const std::vector<std::string> compared = compared_terms(lines);
  return compared.empty() ? related : compared;
}

}  // namespace evenhand::posts
