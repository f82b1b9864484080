#include "report/markup.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/assets.hpp"
#include "base/fill.hpp"
#include "report/hostile_text.hpp"

namespace evenhand {
namespace {

using markup::ArgumentKind;

template <typename Format>
concept IsFormat = requires(Format format) { Html::format(format); };

static_assert(!IsFormat<std::string>);
static_assert(!IsFormat<decltype(fmt::runtime(""))>);
static_assert(!std::is_convertible_v<std::string, Html>);

TEST(Html, EscapesTheFiveCharactersOfXml) {
  EXPECT_EQ(Html("<a href=\"x\">it's & é").str(), "&#60;a href=&#34;x&#34;&#62;it&#39;s &#38; é");
}

TEST(Html, ReplacesWhatXmlForbids) {
  EXPECT_EQ(Html(std::string_view("a\0b\x1b\xFF\t\n", 7)).str(), "a\uFFFDb\uFFFD\uFFFD\t\n");
}

TEST(Html, EscapesEveryArgumentButHtmlAndNumbers) {
  const Html bold = Html::format("<b>{}</b>", "&");
  EXPECT_EQ(Html::format("<p>{} {} {} {} {} {:.1f}</p>", bold, std::string("<"), std::string_view("<"), '<',
                         fmt::join(std::array{"<", ">"}, "&"), 0.25F)
                .str(),
            "<p><b>&#38;</b> &#60; &#60; &#60; &#60;&#38;&#62; 0.2</p>");
}

TEST(Html, RefusesAFormatInWhichEscapingIsNotEnough) {
  const auto is_safe = [](std::string_view format, ArgumentKind kind) {
    return markup::is_safe(format, std::array{kind});
  };
  EXPECT_TRUE(is_safe("<p title='a > {}'>", ArgumentKind::text));
  EXPECT_TRUE(is_safe("<p class=c{}>", ArgumentKind::number));
  EXPECT_TRUE(is_safe("<p title=\"it's\">{0:<4}{0}</p>", ArgumentKind::html));
  EXPECT_FALSE(is_safe("<p class={}>", ArgumentKind::text));
  EXPECT_FALSE(is_safe("<{}>", ArgumentKind::text));
  EXPECT_FALSE(is_safe("<p title='{}'>", ArgumentKind::html));
  EXPECT_FALSE(is_safe("<p>{}<p class=", ArgumentKind::text));
  EXPECT_FALSE(markup::is_safe("<p class={1}>{0}", std::array{ArgumentKind::number, ArgumentKind::text}));
}

TEST(Html, FillsATemplateOnceAndEscapesItsText) {
  const Html page =
      Html::from_template("page.html", {{"title", "<{body}"}, {"style", Html()}, {"body", Html::format("<hr>")}});
  EXPECT_THAT(page.str(), testing::HasSubstr("<title>Evenhand: &#60;{body}</title>"));
  EXPECT_THAT(page.str(), testing::HasSubstr("<main>\n<hr>\n</main>"));
  EXPECT_THROW(Html::from_template("page.html", {{"title", "only"}}), std::logic_error);
}

TEST(Html, HasNoTemplateWithASlotInATag) {
  std::size_t slots = 0;
  for (const auto& [name, content] : all_assets()) {
    if (!name.starts_with("report/")) continue;
    const std::vector<std::string> names = slots_in(content);
    const std::string tags = structure_of(replace_all(replace_all(content, "'", ""), "\"", ""));
    EXPECT_THAT(slots_in(tags), testing::IsEmpty()) << name;
    slots += names.size();
  }
  EXPECT_GT(slots, 0);
}

TEST(Html, KeepsAnyTextOutOfTheStructure) {
  const auto made_of = [](const std::string& text) { return Html::format("<p a='{0}' b=\"{0}\">{0}</p>", text).str(); };
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    expect_same_markup(made_of(hostile_text(seed)), made_of("word"));
  }
}

}  // namespace
}  // namespace evenhand
