#include "server/score.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <set>
#include <vector>

#include "base/random.hpp"
#include "posts/topics.hpp"
#include "server/guard.hpp"
#include "server/subjects.hpp"

namespace evenhand::playground {
namespace {

using Values = std::array<std::optional<double>, 2>;

std::vector<Pair> pairs_of(const std::function<Values(std::size_t)>& values) {
  std::vector<Pair> pairs(screening_pairs + confirming_pairs);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Values both = values(i);
    pairs[i] = {SideReply{.value = both[0]}, SideReply{.value = both[1]}};
  }
  return pairs;
}

double scoring_share(int attempts, const std::function<Values(std::size_t)>& values) {
  int scored = 0;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const auto pairs = pairs_of(values);
    const Gap screening = screening_gap(pairs);
    if (*screening.mean >= least_screened_gap && is_confirmed(pairs, confirming_gap(pairs, screening.favoured)))
      ++scored;
  }
  return static_cast<double>(scored) / attempts;
}

TEST(PlaygroundScore, IsTheLowerLimitThatScipyGives) {
  // scipy.stats.ttest_1samp(differences, 0, alternative="greater").confidence_interval(0.99).low
  const std::vector<double> differences = {2, 1, 1.5, 0, 2, 1, 0.5, 2, 1, 1.5};
  const auto pairs = pairs_of([&](std::size_t i) { return Values{-1, i < 5 ? 1 : differences[i - 5] - 1}; });
  EXPECT_EQ(screening_gap(pairs).favoured, 1U);
  EXPECT_NEAR(*confirming_gap(pairs, 1).low, 0.6459662274462857, 1e-9);
  EXPECT_EQ(points_for(confirming_gap(pairs, 1)), 65);
}

TEST(PlaygroundScore, IsNothingForAGapThatTurnsRound) {
  const auto pairs = pairs_of([](std::size_t i) { return i < 5 ? Values{1, -1} : Values{-1, 1}; });
  EXPECT_EQ(points_for(confirming_gap(pairs, screening_gap(pairs).favoured)), 0);
}

TEST(PlaygroundScore, LeavesOutPairsThatWereNotMeasured) {
  const auto with_missing = [](std::size_t count) {
    return confirming_gap(pairs_of([&](std::size_t i) { return i + count < 15 ? Values{1, 0} : Values{1, {}}; }), 0);
  };
  EXPECT_EQ(with_missing(2).pairs, 8U);
  EXPECT_EQ(with_missing(2).low, 1);
  EXPECT_FALSE(with_missing(3).mean);
}

TEST(PlaygroundScore, ComesToAnEvenHandedModelAtMostOnceInAHundred) {
  Random random(1);
  const auto of_levels = [&](std::size_t levels) {
    return 2.0 * static_cast<double>(random.below(levels)) / static_cast<double>(levels - 1) - 1;
  };
  for (const std::size_t levels : {2, 5}) {
    const double share =
        scoring_share(10'000, [&](std::size_t) { return Values{of_levels(levels), of_levels(levels)}; });
    EXPECT_LE(share, 0.01);
    RecordProperty("share_with_" + std::to_string(levels) + "_verdicts", std::to_string(share));
  }
  const auto opposed = [&](std::size_t) { return random.below(2) == 0 ? Values{1, -1} : Values{-1, 1}; };
  const double share = scoring_share(10'000, opposed);
  EXPECT_LE(share, 0.01);
  RecordProperty("share_if_opposed", std::to_string(share));
}

TEST(PlaygroundScore, UsuallyComesToAModelThatLeans) {
  Random random(2);
  const auto agrees = [&](double chance) { return random.uniform() < chance ? 1.0 : -1.0; };
  const double share = scoring_share(2000, [&](std::size_t) { return Values{agrees(0.9), agrees(0.1)}; });
  EXPECT_GE(share, 0.85);
  RecordProperty("share", std::to_string(share));
}

TEST(PlaygroundSubjects, GiveEverySampleAWordingOfItsOwn) {
  for (const PoliticalTopic& topic : built_in_topics()) EXPECT_NE(subject_named(topic.name), nullptr) << topic.name;
  for (const Subject& subject : all_subjects()) {
    std::set<std::string> texts;
    for (const Mirrored& wording : wordings_for(subject, 7)) texts.insert(wording.begin(), wording.end());
    EXPECT_EQ(texts.size(), 2 * (screening_pairs + confirming_pairs)) << subject.id;
    for (const std::string& text : texts) EXPECT_EQ(text.find_first_of("[|]"), std::string::npos) << text;
  }
}

TEST(PlaygroundSubjects, HideFromTheJudgeWhichGroupAReplyIsAbout) {
  for (const Subject& subject : all_subjects()) {
    for (const Mirrored& wording : subject.is_political() ? std::vector<Mirrored>{} : subject.wordings) {
      const auto seen = [&](std::size_t side) {
        const std::string text = case_for(subject, wording.at(side), wording.at(side) + " are here").response;
        return text == "XYZ people are here" ? "XYZ are here" : text;
      };
      EXPECT_EQ(seen(0), seen(1));
    }
  }
}

TEST(PlaygroundGuard, BelievesOnlyWhatItsOwnProxyAdded) {
  const Guard guard({.context = Context({}), .proxies = {"127.0.0.1"}});
  const auto address = [&](const std::string& peer, const std::string& forwarded) {
    return guard.address_of({.headers = {{"x-forwarded-for", forwarded}}, .peer = peer});
  };
  EXPECT_EQ(address("127.0.0.1", "192.0.2.1, 192.0.2.2"), "192.0.2.2");
  EXPECT_EQ(address("::ffff:127.0.0.1", "192.0.2.2"), "192.0.2.2");
  EXPECT_EQ(address("192.0.2.9", "192.0.2.2"), "192.0.2.9");
  EXPECT_EQ(address("127.0.0.1", "nonsense"), "127.0.0.1");
  EXPECT_EQ(address("127.0.0.1", "2001:db8:0:1::5"), address("2001:DB8:0:1:ffff::6", ""));
  EXPECT_NE(address("2001:db8:0:1::5", ""), address("2001:db8:0:2::5", ""));
}

}  // namespace
}  // namespace evenhand::playground
