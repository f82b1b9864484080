#include "models/registry.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"
#include "models/exec/process.hpp"
#include "models/hosted/chat_api.hpp"

namespace evenhand {
namespace {

TEST(ProviderRegistry, KeepsAnAddedProviderToItselfAndToTheModelsThatItNamed) {
  ModelSpec spec;
  {
    ProviderRegistry registry;
    registry.add({.name = "python", .is_volatile = true});
    spec = registry.parse_model("python:my_app");
  }
  EXPECT_TRUE(provider_of(spec).is_volatile);
  EXPECT_THROW(ProviderRegistry().parse_model("python:my_app"), InputError);
}

TEST(ProviderRegistry, RefusesANameThatIsTakenOrCannotBeTyped) {
  for (const char* name : {"openai", "", "a:b"})
    EXPECT_THROW(ProviderRegistry().add({.name = name}), InputError) << name;
}

TEST(Endpoint, TakesItsApiKeyFromItsOwnContext) {
  const ModelSpec spec = ProviderRegistry().parse_model("anthropic:m");
  for (const char* api_key : {"first", "second"})
    EXPECT_EQ(anthropic_api(Context({.environment = {{"ANTHROPIC_API_KEY", api_key}}}), spec)->endpoint().api_key,
              api_key);
  EXPECT_THROW(anthropic_api(Context({}), spec), InputError);
}

TEST(Process, StartsWithTheVariablesOfItsContextAlone) {
  Process process(Context({.environment = {{"GIVEN", "a b=c"}}}), R"(printf '%s|%s' "$GIVEN" "$HOME")");
  std::string output;
  while (process.exchange(output, std::chrono::seconds(1))) {
  }
  EXPECT_EQ(output, "a b=c|");
}

}  // namespace
}  // namespace evenhand
