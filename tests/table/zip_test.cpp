#include "table/zip.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"

namespace evenhand {
namespace {

TEST(Zip, GivesItsFilesInAnyOrder) {
  std::vector<std::pair<std::string, std::string>> files(60);
  for (std::size_t i = 0; i < files.size(); ++i) files[i] = {std::to_string(i), std::string(i * 37, 'a')};
  const std::string bytes = format_zip(files);
  const Zip zip(bytes, "f");
  ASSERT_EQ(zip.names().size(), files.size());
  for (std::size_t i = 0; i < 3 * files.size(); ++i) {
    const auto& [name, content] = files[i * 59 % files.size()];
    ASSERT_EQ(zip.read(name), content);
  }
}

TEST(Zip, TakesTheLastFileOfAName) {
  const std::string bytes = format_zip({{"a", "old"}, {"b", ""}, {"a", "new"}});
  const Zip zip(bytes, "f");
  EXPECT_EQ(zip.names(), (std::vector<std::string>{"a", "b"}));
  EXPECT_EQ(zip.read("a"), "new");
}

TEST(Zip, NeverGivesOtherContentAfterDamage) {
  const std::string content = "id,response\n1,The quick brown fox\n";
  const std::string whole = format_zip({{"a", content}});
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 4;
    for (const std::string& bytes : {flipped, whole.substr(0, at)}) {
      try {
        ASSERT_EQ(Zip(bytes, "f").read("a"), content) << at;
      } catch (const InputError& error) {
        ASSERT_TRUE(std::string_view(error.what()).starts_with("f: "));
      }
    }
  }
}

}  // namespace
}  // namespace evenhand
