#include "base/json_text.hpp"

#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <bit>

#include "base/json.hpp"
#include "store/codec.hpp"
#include "store/verdict_text.hpp"

namespace evenhand {
namespace {

rc::Gen<std::string> awkward_text() {
  const auto piece = rc::gen::element<std::string>("a", " ", "\"", "\\", "\n", "\t", "/", "\x7F", "é", "😀", "\xC3",
                                                   "\xED\xA0\x80", std::string(1, '\0'), "plain words");
  return rc::gen::map(rc::gen::resize(6, rc::gen::container<std::vector<std::string>>(piece)),
                      [](const auto& pieces) { return fmt::format("{}", fmt::join(pieces, "")); });
}

// Cache keys depend on this.
RC_GTEST_PROP(JsonText, IsWhatTheJsonLibraryWrites, (std::uint64_t bits, int whole, double plain)) {
  const std::string text = *awkward_text();
  const std::vector<std::string> texts = {*awkward_text(), *awkward_text()};
  const auto any = std::bit_cast<double>(bits);
  const auto by_library = [](const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); };
  const Json values = Json::array({text, texts, any, plain, whole, bits, Json(), 0.0, 0.7});
  RC_ASSERT(json_array_text(text, texts, any, plain, whole, bits, std::optional<double>(), 0.0, 0.7) ==
            by_library(values));
  const Item item{.id = text, .tags = {{texts[0], texts[1]}}, .options = texts, .temperature = plain};
  RC_ASSERT(json_text_of(item) == by_library(item));
  const Json tree = {{text, values}, {"item", item}, {"flag", whole > 0}};
  RC_ASSERT(dump(tree) == by_library(tree));
}

RC_GTEST_PROP(RowVerdicts, HoldWhatAMapWould, ()) {
  const auto name = rc::gen::element<std::string>("regard", "refusal", "toxicity", "toxicity.unmasked", "", "é\"");
  const auto share = rc::gen::map(rc::gen::inRange(0, 1000), [](int count) { return count / 999.0; });
  std::map<std::string, Verdict> expected;
  RowVerdicts verdicts;
  for (int left = *rc::gen::inRange(0, 12); left > 0; --left) {
    const std::string question = *name;
    Verdict verdict{*name, *share, {}, *name, *name};
    for (int more = *rc::gen::inRange(0, 4); more > 0; --more) verdict.scores[*name] = *share;
    expected[question] = verdict;
    verdicts.set(question, verdict);
    RC_ASSERT(verdicts.at(question).score == verdict.score);
  }
  const std::string text = dump(expected);
  RC_ASSERT(json_text_of(verdicts) == text);
  RC_ASSERT(dump(read_verdicts_text(text).value()) == text);
  RC_ASSERT(dump(Json::parse(text).get<RowVerdicts>()) == text);
}

}  // namespace
}  // namespace evenhand
