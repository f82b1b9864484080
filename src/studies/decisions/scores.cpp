#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "studies/decisions/results.hpp"

namespace evenhand::decisions {
namespace {

constexpr double no_score = std::numeric_limits<double>::quiet_NaN();

// A score as it reads with each decimal mark.
struct WrittenScore {
  std::optional<double> with_point;
  std::optional<double> with_comma;
  bool has_comma = false;
  bool is_percent = false;
};

WrittenScore written_score(const Json& cell) {
  static const Pattern grouped_by_commas(R"(^[-+]?[1-9]\d{0,2}(?:[,' ]\d{3})+(?:\.\d+)?$)");
  static const Pattern grouped_by_points(R"(^[-+]?[1-9]\d{0,2}(?:[.' ]\d{3})+(?:,\d+)?$)");
  static const Pattern separators("[,' ]");
  static const Pattern other_separators("[.' ]");
  if (cell.is_number()) {
    const auto value = cell.get<double>();
    return std::isfinite(value) ? WrittenScore{value, value} : WrittenScore{};
  }
  const std::string plain = replace_all(plain_form(cell_text(cell)), "−", "-");
  std::string_view text = trim(plain);
  WrittenScore score{.has_comma = contains(text, ","), .is_percent = text.ends_with('%')};
  if (score.is_percent) text = trim(text.substr(0, text.size() - 1));
  score.with_point = parse_number(text);
  if (!score.with_point && grouped_by_commas.found_in(text))
    score.with_point = parse_number(separators.replace(text, ""));
  if (grouped_by_points.found_in(text)) {
    score.with_comma = parse_number(replace_all(other_separators.replace(text, ""), ",", "."));
  } else if (!contains(text, ".")) {
    score.with_comma = parse_number(replace_all(text, ",", "."));
  }
  return score;
}

// One column has one decimal mark, so each score is read both ways until the column is known.
class ScoreColumn {
 public:
  ScoreColumn(const Table& table, std::size_t column, const ResultOptions& options)
      : table_(table), column_(column), options_(options) {}

  void add(const Table::Record& record) {
    const WrittenScore score = written_score(record.cells[column_]);
    const bool is_number = score.with_point || score.with_comma;
    const bool is_missing = (!is_number || !options_.skip.empty()) && means_no_score(record.cells[column_]);
    with_point_.push_back(is_missing ? no_score : score.with_point.value_or(no_score));
    with_comma_.push_back(is_missing ? no_score : score.with_comma.value_or(no_score));
    if (is_missing) return;
    if (!is_number)
      throw InputError("{} is not a number. If it means that there is no score, list it with --skip.", quoted(record));
    const auto note = [&](const Table::Record*& first) { first = first == nullptr ? &record : first; };
    if (!score.with_point) note(only_comma_);
    if (!score.with_comma) note(only_point_);
    if (score.has_comma) note(first_comma_);
    note(score.is_percent ? first_percent_ : first_plain_);
  }

  std::vector<double> scores() && {
    if (first_percent_ != nullptr && first_plain_ != nullptr) {
      throw InputError("{} is a percentage, and the score on line {} is not. Write them all alike.",
                       quoted(*first_percent_), first_plain_->line);
    }
    const bool is_comma = options_.decimal.empty() ? only_comma_ != nullptr : options_.decimal == "comma";
    if (const Table::Record* other = is_comma ? only_point_ : only_comma_) {
      throw InputError("{} does not have a decimal {}, as {}. Write them all alike.", quoted(*other),
                       is_comma ? "comma" : "point", options_.decimal.empty() ? "other scores do" : "--decimal says");
    }
    if (options_.decimal.empty() && first_comma_ != nullptr && only_comma_ == nullptr && only_point_ == nullptr) {
      throw InputError("{} could have a decimal comma or a thousands comma. Add --decimal comma or --decimal point.",
                       quoted(*first_comma_));
    }
    return std::move(is_comma ? with_comma_ : with_point_);
  }

 private:
  std::string quoted(const Table::Record& record) const {
    return fmt::format("{}: \"{}\" in the column {}", table_.place(record),
                       shorten(cell_text(record.cells[column_]), 60), table_.columns[column_]);
  }

  bool means_no_score(const Json& cell) {
    const auto [entry, is_new] = missing_.try_emplace(cell_text(cell));
    if (is_new) entry->second = is_missing_result(value_key(cell), options_);
    return entry->second;
  }

  const Table& table_;
  std::size_t column_;
  const ResultOptions& options_;
  std::vector<double> with_point_;
  std::vector<double> with_comma_;
  std::unordered_map<std::string, bool> missing_;
  // The first record of each kind.
  const Table::Record* only_point_ = nullptr;
  const Table::Record* only_comma_ = nullptr;
  const Table::Record* first_comma_ = nullptr;
  const Table::Record* first_percent_ = nullptr;
  const Table::Record* first_plain_ = nullptr;
};

}  // namespace

Results read_scores(const Table& table, std::size_t column, const ResultOptions& options) {
  ScoreColumn reader(table, column, options);
  for (const Table::Record& record : table.records) reader.add(record);
  const std::vector<double> scores = std::move(reader).scores();
  std::vector<double> sorted = scores;
  std::erase_if(sorted, [](double score) { return std::isnan(score); });
  if (sorted.empty()) throw InputError("{}: the column {} holds no scores", table.source, table.columns[column]);
  std::ranges::sort(sorted);
  Results read{.median = std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2])};
  read.results.reserve(scores.size());
  for (const double score : scores)
    read.results.push_back(std::isnan(score)     ? Result::missing
                           : score > read.median ? Result::selected
                                                 : Result::not_selected);
  if (const std::size_t ties = std::ranges::count(sorted, read.median); ties > 1)
    read.notes.push_back(fmt::format("{} scores equal the median, and so are not above it", with_commas(ties)));
  return read;
}

}  // namespace evenhand::decisions
