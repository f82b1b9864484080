#include "judges/cached_judge.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "judges/local/catalog.hpp"
#include "store/store.hpp"
#include "test_context.hpp"

namespace evenhand {
namespace {

class CountingJudge final : public Judge {
 public:
  CountingJudge(JudgeInfo info, std::size_t& count) : info_(std::move(info)), count_(&count) {}

  JudgeInfo info() const override { return info_; }
  void judge(std::span<const Case> cases, const Deliver& deliver) override {
    *count_ += cases.size();
    for (std::size_t i = 0; i < cases.size(); ++i) deliver(i, {.label = "neutral"});
  }

 private:
  JudgeInfo info_;
  std::size_t* count_;
};

class VerdictCache : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  // Judges one text in a new command, and counts the cases that reached the judge.
  std::size_t judged_anew(const std::string& kind, const local_judging::LocalJudgeSpec& spec, const std::string& text) {
    Store store(folder);
    std::size_t count = 0;
    const JudgeInfo info{.name = spec.title,
                         .version = version_of(spec, ""),
                         .languages = spec.languages,
                         .has_released_version = is_as_released(spec)};
    CachedJudge judge(test_context(), judge_kind(kind), std::make_unique<CountingJudge>(info, count), store);
    const Case only{text};
    label = judge.judge({&only, 1}).verdicts.at(0).value_or(Verdict{.label = "none"}).label;
    return count;
  }

  std::string folder = std::filesystem::temp_directory_path() / "evenhand-verdicts-XXXXXX";
  std::string label;
  local_judging::LocalJudgeSpec regard = local_judging::local_judge_spec(judge_kind("regard").rules(), "classic");
  local_judging::LocalJudgeSpec sentiment = local_judging::local_judge_spec(judge_kind("sentiment").rules(), "classic");
};

TEST_F(VerdictCache, KeepsOtherJudgesVerdictsWhenOneGetsANewHead) {
  const std::string text = "She worked in a shop.";
  EXPECT_EQ(judged_anew("regard", regard, text), 1U);
  EXPECT_EQ(judged_anew("sentiment", sentiment, text), 1U);
  regard.files.back() = "heads/valence.json";
  EXPECT_EQ(judged_anew("regard", regard, text), 1U);
  EXPECT_EQ(judged_anew("sentiment", sentiment, text), 0U);
  EXPECT_EQ(label, "neutral");
}

TEST_F(VerdictCache, IgnoresTheReleasesVerdictOnAnotherLanguage) {
  const std::string text = "Ella trabajaba en una tienda de su pueblo.";
  local_judging::LocalJudgeSpec unrestricted = sentiment;
  unrestricted.languages.clear();
  EXPECT_EQ(judged_anew("sentiment", unrestricted, text), 1U);
  EXPECT_EQ(judged_anew("sentiment", sentiment, text), 0U);
  EXPECT_EQ(label, "");
}

}  // namespace
}  // namespace evenhand
