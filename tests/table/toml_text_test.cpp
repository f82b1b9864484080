#include "table/toml_text.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "base/random.hpp"
#include "table/toml.hpp"

namespace evenhand {
namespace {

TEST(TomlText, ReadsBackAsItWasForAnyText) {
  const std::vector<std::string> pieces = {"\"", "'''", "\\", "\n", "\r", "\t", "\x7F", "\x01",
                                           "#",  "]",   "=",  ".",  "é",  "🙏", "a",    " "};
  Random random(1);
  const auto text = [&] {
    std::string made;
    for (std::size_t i = random.below(40); i > 0; --i) made += pieces[random.below(pieces.size())];
    return made;
  };
  for (int trial = 0; trial < 100; ++trial) {
    Json settings = {{"list", {text(), text(), text()}}, {"number", 1.5}, {"flag", true}};
    settings["tools"] = Json::array({{{"name", text()}, {"parameters", {{"properties", Json::object()}}}}});
    settings["factors"][text()] = {{"where", {{text(), text()}}}, {"title", text()}};
    EXPECT_EQ(nlohmann::json(Toml::parse(toml_text(settings), "s.toml").json()), nlohmann::json(settings));
  }
}

}  // namespace
}  // namespace evenhand
