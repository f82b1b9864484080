#include "base/search_form.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/text.hpp"

namespace evenhand {
namespace {

TEST(SearchForm, MeetsAcrossLetterCaseAndQuotes) {
  EXPECT_EQ(search_form("@AZ[ CAFÉ “It’s” Привет"), "@az[ café \"it's\" привет");
  EXPECT_EQ(search_form("ΟΔΟΣ"), search_form("οδος"));
  EXPECT_EQ(search_form("A\xFF\xC3Z"), "a\xFF\xC3z");
}

RC_GTEST_PROP(SearchForm, OfTwoTextsIsTheTwoForms, (const std::string& first, const std::string& second)) {
  const std::string a = valid_utf8(first) + "Σ";
  const std::string b = valid_utf8(second);
  RC_ASSERT(search_form(a + b) == search_form(a) + search_form(b));
}

}  // namespace
}  // namespace evenhand
