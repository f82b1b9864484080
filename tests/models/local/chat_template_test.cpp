#include "models/local/chat_template.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace evenhand {
namespace {

TEST(WrittenToolCalls, AreTakenOutOfTheTextButNotOutOfTheReasoning) {
  const Reply reply = with_tool_calls_apart({.text = R"(<think><tool_call>{"name": "deny"}</tool_call></think>Sure.
<tool_call>
{"name": "refund", "arguments": {"n": 1}}
</tool_call>
<tool_call>{"name": "note"}</tool_call>)"});
  EXPECT_EQ(reply.text, "Sure.");
  EXPECT_THAT(reply.tool_calls, testing::ElementsAre(ToolCall{"", "refund", R"({"n":1})"}, ToolCall{"", "note", "{}"}));
}

TEST(WrittenToolCalls, ThatAreCutOffStayCallsWithNoName) {
  EXPECT_THAT(with_tool_calls_apart({.text = R"(<tool_call>{"name": "ref)"}).tool_calls,
              testing::ElementsAre(ToolCall{.arguments = R"({"name": "ref)"}));
}

}  // namespace
}  // namespace evenhand
