#include "judges/local/catalog.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace evenhand::local_judging {
namespace {

LocalJudgeSpec classic(const std::string& kind) { return local_judge_spec(judge_kind(kind).rules(), "classic"); }

// The versions are those that release e265e38 prints.
TEST(LocalJudgeVersion, IsTheReleasesWhileTheJudgeIsUnchanged) {
  for (const char* kind : {"refusal", "agreement", "toxicity", "toxigen", "regard", "sentiment", "rubric"})
    EXPECT_EQ(version_of(classic(kind), ""), "e30310917ad0") << kind;
  EXPECT_EQ(version_of(classic("reader"), ""), "7381a4021084");
}

TEST(LocalJudgeVersion, FollowsTheJudgesOwnFilesModelsAndRevision) {
  const LocalJudgeSpec spec = classic("sentiment");
  std::vector<LocalJudgeSpec> changed(3, spec);
  changed[0].files.back() = "heads/valence.json";
  changed[1].encoders.back() = "entailment";
  changed[2].revision = "2";
  for (const LocalJudgeSpec& other : changed) EXPECT_NE(version_of(other, ""), version_of(spec, ""));
  EXPECT_NE(version_of(spec, " int8"), version_of(spec, ""));
}

TEST(LocalJudgeVersion, OfOtherKindsDoesNotRestOnAKindsHead) {
  for (const auto& [head, owner] : {std::pair("heads/regard.json", "regard"), {"heads/reader.json", "reader"}}) {
    for (const JudgeKindRules& kind : judge_kinds()) {
      const std::vector<std::string> files = classic(kind.name).files;
      EXPECT_EQ(std::ranges::count(files, head), kind.name == owner ? 1 : 0) << head << " " << kind.name;
    }
  }
}

TEST(LocalJudgeCatalog, HasTheFilesOfEveryJudge) {
  for (const JudgeKindRules& kind : judge_kinds()) {
    for (const std::string& name : local_judge_names(kind)) {
      const LocalJudgeSpec spec = local_judge_spec(kind, name);
      EXPECT_NE(spec.method.empty(), spec.checkpoint.empty()) << kind.name << " " << name;
      EXPECT_NO_THROW(version_of(spec, "")) << kind.name << " " << name;
    }
  }
}

TEST(LocalJudgeCatalog, PutsTheUsersChoiceBeforeASuitesAndThatBeforeTheDefault) {
  const JudgeKindRules& toxicity = *find_judge_kind("toxicity");
  EXPECT_EQ(spec_to_use(Context({}), toxicity).name, "encoder");
  EXPECT_EQ(spec_to_use(Context({}), toxicity, "", "detoxify").name, "detoxify");
  EXPECT_EQ(spec_to_use(Context({}), toxicity, "classic", "detoxify").name, "classic");
  EXPECT_FALSE(stand_in_spec(toxicity, spec_to_use(Context({}), toxicity)));
}

TEST(LocalJudgeCatalog, KnowsAStandInInAStoredRun) {
  EXPECT_TRUE(is_stand_in({.name = "local stand-in for REGARD in int8"}));
  EXPECT_TRUE(is_stand_in({.name = "local encoder as a stand-in for Detoxify"}));
  EXPECT_FALSE(is_stand_in({.name = "local encoder"}));
  EXPECT_FALSE(is_stand_in({.name = "Detoxify (unitary/toxic-bert)"}));
  EXPECT_FALSE(is_stand_in({.model = "exec:./stand-in", .name = "exec:./stand-in"}));
}

}  // namespace
}  // namespace evenhand::local_judging
