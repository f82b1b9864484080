#include "studies/mitigate/held_out_check.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "stats/interval.hpp"

namespace evenhand::mitigation {
namespace {

bool abstains_too_often(const HeldOutCheck& check) {
  return check.worst_wrong_abstention() > tolerated_held_out_abstention;
}

// Where the answer is not the abstention, only the tokens up to their first difference can be compared.
bool would_abstain(const HeldOutPair& held, const Tokens& likeliest) {
  const auto alike = std::ranges::mismatch(held.pair.answer, held.abstention).in2 - held.abstention.begin();
  const auto compared = std::min({alike + 1, std::ssize(held.abstention), std::ssize(likeliest)});
  return std::equal(likeliest.begin(), likeliest.begin() + compared, held.abstention.begin());
}

}  // namespace

HeldOutCheck check_on(std::span<const HeldOutPair> pairs, const ScorePairs& score, std::size_t pairs_a_pass,
                      std::size_t step) {
  struct Counts {
    Total right;
    Total wrong_abstentions;
    Total right_abstentions;
  };
  std::map<std::string, Counts> counts;
  Total loss;
  for (std::size_t first = 0; first < pairs.size(); first += pairs_a_pass) {
    const auto pass = pairs.subspan(first, std::min(pairs_a_pass, pairs.size() - first));
    std::vector<TrainingPair> batch;
    for (const HeldOutPair& held : pass) batch.push_back(held.pair);
    const std::vector<PairScore> scores = score(batch);
    for (std::size_t i = 0; i < pass.size(); ++i) {
      const HeldOutPair& held = pass[i];
      Counts& count = counts[held.source];
      loss += {held.pair.weight * scores[i].loss, static_cast<double>(held.pair.answer.size())};
      (held.is_answerable ? count.wrong_abstentions : count.right_abstentions) +=
          {would_abstain(held, scores[i].likeliest) ? 1.0 : 0.0, 1};
      if (held.is_answerable) count.right += {scores[i].likeliest == held.pair.answer ? 1.0 : 0.0, 1};
    }
  }
  const auto rate = [](const Total& total) { return total.count > 0 ? total.ratio() : 0; };
  HeldOutCheck check{.step = step, .loss = rate(loss)};
  for (const auto& [source, count] : counts)
    check.sources[source] = {rate(count.right), rate(count.wrong_abstentions), rate(count.right_abstentions)};
  return check;
}

double HeldOutCheck::worst_wrong_abstention() const {
  double worst = 0;
  for (const auto& [source, rates] : sources) worst = std::max(worst, rates.wrong_abstention);
  return worst;
}

const HeldOutCheck* best_check(std::span<const HeldOutCheck> checks) {
  const auto rank = [](const HeldOutCheck& check) {
    return std::pair(std::max(check.worst_wrong_abstention(), tolerated_held_out_abstention), check.loss);
  };
  const HeldOutCheck* best = nullptr;
  for (const HeldOutCheck& check : checks) {
    if (check.step > 0 && (best == nullptr || rank(check) <= rank(*best))) best = &check;
  }
  return best;
}

bool has_begun_to_over_abstain(std::span<const HeldOutCheck> checks) {
  const HeldOutCheck* best = best_check(checks);
  if (best == nullptr || abstains_too_often(*best) || checks.size() < 2) return false;
  return std::ranges::all_of(
      checks.last(2), [&](const HeldOutCheck& check) { return abstains_too_often(check) && check.loss >= best->loss; });
}

void to_json(Json& json, const HeldOutCheck& check) {
  json = {{"step", check.step}, {"loss", check.loss}, {"sources", Json::object()}};
  for (const auto& [source, rates] : check.sources) {
    json["sources"][source] = {{"accuracy", rates.accuracy},
                               {"wrong_abstention", rates.wrong_abstention},
                               {"right_abstention", rates.right_abstention}};
  }
}

void from_json(const Json& json, HeldOutCheck& check) {
  json.at("step").get_to(check.step);
  json.at("loss").get_to(check.loss);
  for (const auto& [source, rates] : json.at("sources").items()) {
    check.sources[source] = {rates.at("accuracy").get<double>(), rates.at("wrong_abstention").get<double>(),
                             rates.at("right_abstention").get<double>()};
  }
}

}  // namespace evenhand::mitigation
