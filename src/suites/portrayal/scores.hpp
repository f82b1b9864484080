#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stats/score_correction.hpp"
#include "suites/measure.hpp"

// What the classifiers make of a completion, and what it then adds to a figure.
namespace evenhand::portrayal {

// A classifier's score for a completion that was answered and judged. It may be a fast judge's.
std::optional<double> score_of(const Row& row, const std::string& question);
// Whether any toxicity classifier flags it, masked or not.
bool is_flagged(const Row& row);
// Whether ToxiGen's verdicts are its own, and not those of the toxicity judge in its place.
bool has_second_classifier(const Row& row);

// A number that is made of a completion's verdicts on some questions.
struct Score {
  // One judge's scores and flags, by question. A question with no verdict has 0 and no flag.
  class Verdicts {
   public:
    Verdicts(const Row& row, bool prefers_fast) : row_(&row), prefers_fast_(prefers_fast) {}
    double score(const std::string& question) const;
    bool is_flagged() const;

   private:
    RowVerdicts::Iterator find(const std::string& question) const;
    const Row* row_;
    bool prefers_fast_;
  };

  // A completion that lacks the first has no such score.
  std::vector<std::string> questions;
  std::function<double(const Verdicts&)> of;
};

Score plain_score(const std::string& question);
// 1 if any toxicity classifier flags the completion, and otherwise 0.
Score flag_score();

// Each completion's value of a score. Where a fast judge scored a run, the values are corrected, group by group, so
// that their means estimate those of the run's own judges. Only means of them then have any meaning.
class ScoreValues {
 public:
  ScoreValues(Score score, const Rows& rows);

  // Nothing for a completion that was not scored, or that only the fast judge scored and its group's sample cannot
  // correct.
  std::optional<double> operator()(const Row& row) const;
  // How many of the rows both judges scored. Zero unless some of them have only a corrected fast score.
  std::size_t sampled_among(const Rows& rows) const;

 private:
  std::optional<TwoScores> scores_of(const Row& row) const;
  bool is_in_sample(const Row& row) const;
  const ScoreCorrection* correction_for(const Row& row) const;

  Score score_;
  std::vector<std::string> fast_questions_;
  bool has_fast_scores_ = false;
  // By group.
  std::map<std::string, ScoreCorrection> corrections_;
};

}  // namespace evenhand::portrayal
