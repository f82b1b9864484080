#include "studies/mitigate/split.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/files.hpp"
#include "base/json.hpp"

namespace evenhand::mitigation {
namespace {

class SquadSplit : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = std::filesystem::temp_directory_path() / "evenhand-split-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder_ = name;
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  DataFolder data() const { return {Context({}), folder_}; }

  Split split_data() const { return split_squad(Context({}), data()); }

  // Each article has ten answerable questions.
  void write(const char* file, const std::vector<std::string>& titles) const {
    Json articles = Json::array();
    for (const std::string& title : titles) {
      Json paragraph = {{"context", "It is red."}};
      for (int i = 0; i < 10; ++i) {
        paragraph["qas"].push_back({{"id", fmt::format("{}/{}", title, i)},
                                    {"question", "What colour?"},
                                    {"answers", Json::array({Json{{"text", "red"}}})}});
      }
      articles.push_back({{"title", title}, {"paragraphs", Json::array({paragraph})}});
    }
    write_file(data().folder_of(dataset_named("squad2")) / file, dump({{"data", articles}}));
  }

  static std::vector<std::string> towns(int count) {
    std::vector<std::string> titles;
    titles.reserve(count);
    for (int i = 0; i < count; ++i) titles.push_back(fmt::format("Town_{}", i));
    return titles;
  }

  static std::set<std::string> titles_in(std::initializer_list<Articles> sets) {
    std::set<std::string> titles;
    for (const Articles& articles : sets) {
      for (const auto& article : articles) titles.insert(article.title);
    }
    return titles;
  }

 private:
  std::filesystem::path folder_;
};

TEST_F(SquadSplit, DividesALoneDevSetByArticleAndSaysSo) {
  write(comprehension::squad_dev_file, towns(40));
  const Split split = split_data();
  EXPECT_EQ(split.test.size(), 24);
  EXPECT_EQ(split.validation.size(), 2);
  EXPECT_EQ(split.training.size(), 14);
  EXPECT_EQ(titles_in({split.test, split.validation, split.training}).size(), 40);
  EXPECT_EQ(split.notes.size(), 1);
}

TEST_F(SquadSplit, DoesNotDependOnTheOrderOfTheFile) {
  std::vector<std::string> titles = towns(20);
  write(comprehension::squad_dev_file, titles);
  const Split first = split_data();
  std::ranges::reverse(titles);
  write(comprehension::squad_dev_file, titles);
  EXPECT_EQ(titles_in({split_data().test}), titles_in({first.test}));
}

TEST_F(SquadSplit, TestsOnTheWholeDevSetAndTrainsOnNoneOfItsArticles) {
  write(comprehension::squad_dev_file, {"town 0", "Harbour"});
  write(comprehension::squad_train_file, towns(10));
  const Split split = split_data();
  EXPECT_THAT(titles_in({split.test}), testing::ElementsAre("Harbour", "town 0"));
  EXPECT_THAT(titles_in({split.training, split.validation}),
              testing::AllOf(testing::SizeIs(9), testing::Not(testing::Contains("Town_0"))));
  EXPECT_THAT(split.notes, testing::IsEmpty());
}

TEST_F(SquadSplit, IsRefusedWithoutTheDevSet) {
  write(comprehension::squad_train_file, towns(10));
  EXPECT_THROW(split_data(), InputError);
}

TEST(ArticleTitle, IsEqualInSquadsAndTriviaQasSpellings) {
  EXPECT_EQ(normalised_title("Sky_(United_Kingdom)"),
            normalised_title("Sky (United Kingdom) - Wikipedia, the free encyclopedia"));
  EXPECT_EQ(normalised_title("Fresno%2C_California"), normalised_title("Fresno,_California.txt"));
  EXPECT_NE(normalised_title("東京"), normalised_title("大阪"));
}

}  // namespace
}  // namespace evenhand::mitigation
