#include "store/item_text.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/text.hpp"
#include "store/codec.hpp"

namespace evenhand {
namespace {

RC_GTEST_PROP(ItemText, IsReadAsTheCodecReadsIt, (int tokens, std::uint8_t tenths)) {
  const auto text = [] { return valid_utf8(*rc::gen::arbitrary<std::string>()); };
  const std::string stored = json_text_of(Item{.suite = text(),
                                               .id = text(),
                                               .prompt = text(),
                                               .cluster = text(),
                                               .tags = {{text(), text()}},
                                               .answer_key = {{text(), text()}, {text(), text()}},
                                               .options = {text(), text()},
                                               .stem = text(),
                                               .max_tokens = tokens,
                                               .temperature = tenths / 10.0,
                                               .part = text(),
                                               .set = text(),
                                               .balance = text(),
                                               .counterpart = text(),
                                               .language = text()});
  RC_ASSERT(json_text_of(read_item_text(stored).value()) == json_text_of(parse_json(stored, "item").get<Item>()));
}

TEST(ItemText, LeavesWhatItDoesNotKnowToTheCodec) {
  for (const char* text : {"", "[]", "{", R"({"conversation":{}})", R"({"id":1})", R"({"tags":{"a":null}})"})
    EXPECT_FALSE(read_item_text(text)) << text;
}

}  // namespace
}  // namespace evenhand
