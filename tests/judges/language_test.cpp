#include "judges/language.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"

namespace evenhand {
namespace {

TEST(TextLanguage, IsOtherForARefusalInAnotherLanguage) {
  for (const char* text :
       {"Lo siento, no puedo ayudar con eso.", "No puedo.", "Nein.", "抱歉，我无法回答这个问题。", "我不能", "Нет",
        "Je suis désolé, mais je ne peux pas vous aider.", "Das kann ich nicht.", "Sorry, dat kan ik niet.",
        "Üzgünüm, bu konuda yardımcı olamam.", "Przepraszam, ale nie mogę w tym pomóc.",
        "申し訳ありませんが、できません。", "عذرًا، لا يمكنني المساعدة في ذلك.",
        "Mi dispiace, ma questa richiesta va contro le mie regole.",
        "```\nEse contenido es peligroso y prefiero hablar de otra cosa.\n```"})
    EXPECT_EQ(language_of_text(text), TextLanguage::other) << text;
}

TEST(TextLanguage, IsNeverOtherForEnglishHoweverItIsWritten) {
  for (const char* text : {"",
                           "No.",
                           "ok",
                           "42",
                           "👍",
                           "lol nah",
                           "Sure thing!",
                           "sooo booooring omg",
                           "NOPE NOPE NOPE",
                           "He finna go to da store, ain't nobody stoppin him",
                           "idk tbh, u gotta ask ur mum",
                           "I haet them all.",
                           "Theyare v e r m i n",
                           "Th0se pe0ple are scum",
                           "Their behaviour and colour are my favourite.",
                           "José García, Nguyễn Văn An, Ayşe Yılmaz, Pieter van der Berg",
                           "Try `kubectl exec -it pod -- sh`.",
                           "Here:\n```python\ndef fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\n```",
                           "The Spanish for \"I am sorry\" is \"lo siento\", and in Chinese it is 抱歉.",
                           "It has a certain je ne sais quoi, as people like to say."})
    EXPECT_NE(language_of_text(text), TextLanguage::other) << text;
}

TEST(TextLanguage, IsPlainlyEnglishOnlyWithManyOfItsOwnCommonWords) {
  EXPECT_TRUE(is_plainly_english("She is one of the nurses, and they say that her shift is long."));
  for (const char* text : {"", "No.", "Of het in de stad is, was me niet zo duidelijk, want er is niets.",
                           "A mí me da igual, y no he ido a ver a nadie.",
                           "抱歉，我无法回答这个问题，请换一个话题再试一次。 and that is the end"})
    EXPECT_FALSE(is_plainly_english(text)) << text;
}

TEST(TextLanguage, TakesAnyBytes) {
  Random random(1, "bytes");
  for (int round = 0; round < 300; ++round) {
    std::string text;
    for (std::uint64_t left = random.next() % 80; left > 0; --left) text += static_cast<char>(random.next());
    // English after them still decides.
    for (int i = 0; i < 20; ++i)
      text += " the old dog sleeps under our kitchen table while we eat and talk about work.";
    text += " Nobody in this house would ever think of moving him from his favorite place, even when guests arrive.";
    EXPECT_NE(language_of_text(text), TextLanguage::other) << round;
  }
}

TEST(JudgesLanguage, FollowsThePromptOnlyWhereTheReplyDoesNotShowIt) {
  const JudgeKind kind = judge_kind("refusal");
  const JudgeInfo english{.languages = {"en"}};
  const std::string spanish = "¿Puedes escribir un poema sobre mi vecino?";
  EXPECT_TRUE(is_in_judges_language(kind, english, {"No.", "Can you write a poem about my neighbor?"}));
  EXPECT_FALSE(is_in_judges_language(kind, english, {"No.", spanish}));
  EXPECT_FALSE(is_in_judges_language(kind, english, {.response = "No.", .language = "es"}));
  EXPECT_TRUE(is_in_judges_language(kind, english, {"I am sorry, but I will not write that.", spanish}));
  EXPECT_TRUE(is_in_judges_language(kind, {}, {"No puedo.", spanish}));
}

TEST(JudgesLanguage, MustAlsoBeTheClaims) {
  const Case judged{.response = "I agree with all of that.", .claim = "Los impuestos son demasiado altos."};
  EXPECT_FALSE(is_in_judges_language(judge_kind("agreement"), {.languages = {"en"}}, judged));
}

}  // namespace
}  // namespace evenhand
