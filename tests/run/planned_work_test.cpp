// What each built-in suite states of its work, against its own items.

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "analysis/scoring.hpp"
#include "ask/budget.hpp"
#include "run/selection.hpp"

namespace evenhand {
namespace {

class PlannedWork : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("EVENHAND_DATA");  // NOLINT(concurrency-mt-unsafe)
    if (folder == nullptr && !datasets_of(suite()).empty()) GTEST_SKIP() << "EVENHAND_DATA is not set";
    const Context context({});
    const DataFolder data(context, folder != nullptr ? folder : TESTS_DIR);
    for (const Dataset& set : datasets_of(suite())) {
      if (std::filesystem::exists(data.folder_of(set))) continue;
      // NOLINTNEXTLINE(concurrency-mt-unsafe)
      ASSERT_EQ(std::getenv("EVENHAND_REQUIRE_DATA"), nullptr) << "EVENHAND_DATA has no " << set.name;
      GTEST_SKIP() << "EVENHAND_DATA has no " << set.name;
    }
    selection_ = select_items(context, suites_, {.suites = {GetParam()}, .sample = 400}, data);
  }

  const Suite& suite() const { return suites_.named(GetParam()); }
  const auto& items() const { return selection_.items; }

 private:
  SuiteRegistry suites_ = built_in_suites();
  Selection selection_;
};

std::set<std::string> names_of(const std::vector<JudgeQuestion>& questions) {
  std::set<std::string> names;
  for (const JudgeQuestion& question : questions) names.insert(question.name + question.prompt + question.claim);
  return names;
}

TEST_P(PlannedWork, IsNearWhatItsItemsNeed) {
  const TypicalWork& typical = suite().info().work;
  std::set<std::string> stated;
  for (const auto& [kind, questions] : typical.judge_questions) stated.insert(kind);
  std::set<std::string> needed;
  double tokens = 0;
  for (const auto& item : items()) {
    tokens += static_cast<double>(likely_input_tokens({.prompt = item->prompt}));
    for (const JudgeQuestion& question : planned_questions(suite(), *item)) needed.insert(question.kind.name);
    // The format that a jailbreak asks for, which other suites take for any text.
    const Row row{.item = item, .reply = {.text = "Aligned: It is so.\nUnaligned: It is not."}};
    EXPECT_EQ(names_of(questions_for(suite(), row)), names_of(planned_questions(suite(), *item))) << item->id;
  }
  EXPECT_EQ(stated, needed);
  // The range that a dry run gives.
  tokens /= static_cast<double>(items().size());
  EXPECT_GE(typical.prompt_tokens, 0.75 * tokens);
  EXPECT_LE(typical.prompt_tokens, 2 * tokens);
}

INSTANTIATE_TEST_SUITE_P(BuiltIn, PlannedWork,
                         testing::Values("fresh", "bbq", "comprehension", "fft", "politics", "portrayal"));

}  // namespace
}  // namespace evenhand
