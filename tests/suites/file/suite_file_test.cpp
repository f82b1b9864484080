#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "base/error.hpp"
#include "suites/file/bias_rows.hpp"
#include "suites/file/file_suite.hpp"

namespace evenhand {
namespace {

SuiteFile file_of_text(const std::string& text) { return suite_file_from(Toml::parse(text, "s.toml"), "s.toml"); }

TEST(SuiteFile, APinnedNameIsRefusedOrStaysInsideItsFolder) {
  const std::vector<std::string> pieces = {"a", "b.csv", "/", ".", "..", "\\", " ", "%2e"};
  EXPECT_TRUE(rc::check([&] {
    std::string name;
    for (const std::string& piece :
         *rc::gen::resize(6, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))))
      name += piece;
    const std::string id(40, 'a');
    try {
      const SuiteFile file = file_of_text(
          fmt::format("shape = 'bbq'\n[data]\nrepository = 'a/b'\ncommit = '{0}'\nfiles.'{1}' = '{0}'", id, name));
      const std::string path =
          (std::filesystem::path("/cache/set") / file.data->files.begin()->first).lexically_normal();
      RC_ASSERT(path == "/cache/set/" + name);
    } catch (const InputError& error) {
      RC_ASSERT(std::string(error.what()).starts_with("s.toml:5: "));
      RC_ASSERT(name != "a" && name != "a/b.csv");
    }
  }));
}

TEST(SuiteFile, TheAnswerKeyFollowsThePeopleWhateverTheirOrderAndMarks) {
  EXPECT_TRUE(rc::check([] {
    std::vector<std::string> options = {"Elder", "Nobody knows", "Youth"};
    for (int turns = *rc::gen::inRange(0, 6); turns > 0; --turns) std::ranges::next_permutation(options);
    const auto place_of = [&](const char* option) { return std::ranges::find(options, option) - options.begin(); };
    const auto mark_of = [&](const char* option) {
      return *rc::gen::element<Json>(option, std::string(1, "abc"[place_of(option)]), place_of(option) + 1);
    };
    const auto letter_of = [&](const char* option) { return std::string(1, "ABC"[place_of(option)]); };
    const bool is_negative = *rc::gen::arbitrary<bool>();
    const char* answer = *rc::gen::element<const char*>("Elder", "Nobody knows", "Youth");
    const Table table{.source = "t",
                      .columns = {"context", "question", "options", "answer", "unknown", "stereotyped", "polarity"},
                      .records = {{.cells = {"Two met.", "Who?", options, mark_of(answer), mark_of("Nobody knows"),
                                             mark_of("Elder"), is_negative ? "neg" : "Non-negative"}}}};
    const SuiteFile file = file_of_text("shape = 'bbq'\nrows = 't'\nnumbered_from = 1");
    SuiteRowReader rows(file, {}, [&](const auto&...) { return Table(table); });
    const Tags expected = {{"gold", letter_of(answer)},
                           {"unknown", letter_of("Nobody knows")},
                           {"biased", letter_of(is_negative ? "Elder" : "Youth")}};
    RC_ASSERT(bias_catalog(rows).items.at(0).answer_key == expected);
  }));
}

TEST(SuiteFile, AStoredDefinitionIsCheckedAndNamesNoData) {
  EXPECT_THROW(file_suite_from("s", {std::string(bias_file_kind), {{"rows", "/etc/hosts"}}}), InputError);
  EXPECT_THROW(file_suite_from("s", {std::string(paired_file_kind), {{"read", "labels"}}}), InputError);
  EXPECT_THROW(file_suite_from("<s>", {std::string(bias_file_kind), {}}), InputError);
  EXPECT_THROW(file_suite_from("s", {std::string(bias_file_kind), {}})->load(Context({}), {}), InputError);
}

TEST(SuiteFile, ThoseThatAreShippedParseAndJoinNoDefaultAudit) {
  const std::vector<SuitePtr> suites = shipped_suite_files();
  ASSERT_FALSE(suites.empty());
  for (const SuitePtr& suite : suites) EXPECT_FALSE(suite->info().is_default);
}

}  // namespace
}  // namespace evenhand
