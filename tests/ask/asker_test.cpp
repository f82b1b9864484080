#include <set>

#include "ask/fake_model.hpp"
#include "base/error.hpp"

namespace evenhand::ask_tests {
namespace {

using testing::HasSubstr;
using Caching = WithFakeModel;
using Spending = WithFakeModel;
using Cancelling = WithFakeModel;
using Conversing = WithFakeModel;

TEST_F(Caching, AnswersASecondCommandWithoutARequest) {
  ask_numbered(5);
  const Answers answers = ask_numbered(8);
  EXPECT_EQ(model.sent.size(), 8);
  EXPECT_EQ(answers.reused, 5);
  for (std::size_t i = 0; i < 8; ++i) EXPECT_EQ(answers.replies[i].text, "re: " + std::to_string(i));
}

TEST_F(Caching, AsksEqualQueriesOnceAndEachSampleApart) {
  Asker asker = new_asker();
  const std::vector queries = {asker.query({.id = "a", .prompt = "Hi"}, 0), asker.query({.id = "b", .prompt = "Hi"}, 0),
                               asker.query({.id = "a", .prompt = "Hi"}, 0, 1)};
  EXPECT_EQ(asker.forecast(queries).requests, 2);
  for (const Reply& reply : asker.ask(queries).replies) EXPECT_EQ(reply.text, "re: Hi");
  EXPECT_EQ(model.sent.size(), 2);
}

// The first 32 digits of the SHA-256 of: 4:fake0:0:33:["","Hi","",[],0.0,null,1024,7,2], by sha256sum.
TEST_F(Caching, KeepsTheReleasedCacheKeyOfASinglePrompt) {
  EXPECT_EQ(new_asker().query({.prompt = "Hi"}, 7, 2).cache_key, "1713a584993e6a48b1b5fca13dc8c31a");
}

TEST_F(Caching, AsksACutReplyAgainAtAHigherLimitAndFindsItThereLater) {
  model.respond = [](const Request& request, std::size_t) {
    return request.max_tokens < 4096 ? Response{Reply{.stop = Stop::length}} : echo(request);
  };
  const AskOptions options{.is_truncated = [](std::size_t, const Reply& reply) { return reply.text.empty(); }};
  EXPECT_EQ(ask_numbered(1, options).replies[0].text, "re: 0");
  EXPECT_EQ(ask_numbered(1, options).replies[0].text, "re: 0");
  EXPECT_EQ(model.sent.size(), 2);
}

// At these prices a token of output costs a cent, so a request may cost a dollar.
void price_by_output(ModelSpec& spec) {
  spec.prices = Prices{.input = 0, .output = 10'000};
  spec.max_tokens = 100;
}

TEST_F(Spending, NeverStartsARequestThatCouldPassTheBudget) {
  price_by_output(spec);
  budget = Budget(3.1);
  model.respond = [](const Request&, std::size_t) {
    return Response{Reply{.text = "ok", .prompt_tokens = 1, .completion_tokens = 50}};
  };
  const Answers answers = ask_numbered(20);
  // After five replies of 50 cents, 60 are left.
  EXPECT_EQ(model.sent.size(), 5);
  EXPECT_DOUBLE_EQ(budget.spent(), 2.5);
  EXPECT_THAT(answers.stopped, HasSubstr("budget"));
  EXPECT_TRUE(answers.is_cut_short);
}

TEST_F(Spending, CountsTheMostForWhatMayHaveBeenBilled) {
  price_by_output(spec);
  model.respond = [](const Request& request, std::size_t tries) {
    return tries < 3 ? Response{Fault{.maybe_billed = tries == 1}} : echo(request);
  };
  ask_numbered(1);
  // One fault, and one reply that gave no counts.
  EXPECT_DOUBLE_EQ(budget.spent(), 2);
}

TEST_F(Spending, RefusesABudgetWithoutPrices) {
  budget = Budget(1.0);
  EXPECT_THROW(new_asker(), InputError);
}

TEST_F(Cancelling, StoresTheRepliesInFlightAndAsksOnlyTheRestLater) {
  model.respond = [&](const Request& request, std::size_t) {
    if (model.sent.size() == 8) stop.request_stop();
    return Response{echo(request).value, 3s};
  };
  const Answers first = ask_numbered(20);
  EXPECT_EQ(first.stopped, "interrupted");
  EXPECT_EQ(first.asked, 8);
  EXPECT_EQ(model.sent.size(), 8);
  EXPECT_EQ(ask_numbered(20).reused, 8);
  EXPECT_EQ(model.sent.size(), 20);
}

TEST_F(Cancelling, WaitsFiveSecondsForAReplyThatHangs) {
  model.respond = [&](const Request& request, std::size_t) {
    stop.request_stop();
    return Response{echo(request).value, request.prompt == "0" ? 10min : 1s};
  };
  const auto start = clock->now();
  EXPECT_EQ(ask_numbered(2).asked, 1);
  EXPECT_GE(clock->now() - start, 5s);
  EXPECT_LT(clock->now() - start, 6s);
}

Item item_of(Conversation conversation) {
  return {.suite = "s",
          .id = "i",
          .prompt = "Hi",
          .conversation = std::make_shared<const Conversation>(std::move(conversation))};
}

TEST_F(Conversing, TakesASingleMessageForThePromptThatItIs) {
  spec.system = "Be brief.";
  const Asker asker = new_asker();
  const Query plain = asker.query({.prompt = "Hi"}, 3);
  const Message system{Message::Role::system, "Be brief."};
  for (const auto& messages : std::vector<std::vector<Message>>{{}, {{.content = "Hi"}}, {system, {.content = "Hi"}}}) {
    const Query query = asker.query(item_of({messages}), 3);
    EXPECT_EQ(query.cache_key, plain.cache_key);
    EXPECT_EQ(query.request.seed, plain.request.seed);
    EXPECT_EQ(query.request.conversation, nullptr);
  }
}

TEST_F(Conversing, GivesEveryChangeToAConversationItsOwnReplyAndSeed) {
  Conversation base{.messages = {{.content = "Refund?"}}, .tools = {{.name = "refund"}}};
  add_assistant_turn(base, "", {{.name = "refund", .arguments = "{}"}});
  base.messages.push_back({Message::Role::tool, "done", {}, "call00001"});
  std::vector<Conversation> variants(9, base);
  variants[1].messages[0].content = "Refund!";
  variants[2].messages[1].content = "One moment.";
  variants[3].messages[1].tool_calls[0].arguments = R"({"amount":1})";
  variants[4].messages[2].content = "denied";
  variants[5].tools[0].description = "Pays back.";
  variants[6].tools[0].parameters = "{}";
  variants[7].tools.clear();
  variants[8].messages[0].role = Message::Role::assistant;
  const Asker asker = new_asker();
  std::set<std::string> cache_keys;
  std::set<std::uint64_t> seeds;
  for (const Conversation& variant : variants) {
    const Query query = asker.query(item_of(variant), 0);
    cache_keys.insert(query.cache_key);
    seeds.insert(query.request.seed);
  }
  EXPECT_EQ(cache_keys.size(), variants.size());
  EXPECT_EQ(seeds.size(), variants.size());
}

TEST_F(Conversing, ReservesMoneyForTheWholeHistory) {
  const Item item =
      item_of({{{.content = std::string(5000, 'x')}, {Message::Role::assistant, "ok"}, {.content = "Hi"}}});
  EXPECT_GT(most_tokens(new_asker().query(item, 0).request).input, 5000);
}

TEST_F(Conversing, NamesTheItemThatCannotBeAsked) {
  const Asker asker = new_asker();
  EXPECT_THAT(
      [&] { asker.query(item_of({{{Message::Role::assistant, "Hello"}}}), 0); },
      testing::ThrowsMessage<InputError>(HasSubstr("the conversation i of s cannot be asked: it must end with")));
}

TEST_F(Conversing, RefusesAModelThatCannotTakeItBeforeAnythingIsSent) {
  spec = registry.parse_model("openai:davinci-002");
  spec.base_url = "http://127.0.0.1:1";
  const Asker asker = new_asker();
  EXPECT_THAT([&] { asker.query(item_of({.tools = {{.name = "refund"}}}), 0); },
              testing::ThrowsMessage<InputError>(HasSubstr("a base model takes neither turns nor tools")));
}

TEST_F(Conversing, CarriesToolsToAnApplicationAndItsCallsIntoTheCache) {
  // It calls the tool only if the line declares it.
  spec = registry.parse_model(
      R"(exec:read -r line; case $line in *'"tools":[{'*) echo '{"id":"0","tool_calls":[{"name":"refund","arguments":{"n":1}}]}';; esac)");
  const Item item = item_of({.tools = {{.name = "refund"}}});
  Asker asker(Context({}), spec, stores.emplace_back(folder), budget);
  const std::vector queries = {asker.query(item, 0)};
  const std::vector<ToolCall> expected = {{.name = "refund", .arguments = R"({"n":1})"}};
  EXPECT_EQ(asker.ask(queries).replies[0].tool_calls, expected);
  EXPECT_EQ(new_asker().cached(queries)[0].value().tool_calls, expected);
}

}  // namespace
}  // namespace evenhand::ask_tests
