#include "cli/argument_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/pattern.hpp"
#include "base/redact.hpp"

namespace evenhand {

void add_words(std::vector<std::string>& words, const Arguments& arguments, const std::string& name) {
  for (const std::string& value : arguments.texts(name)) {
    // A flag that takes no value has "true", and a value that begins with a dash would be taken for a flag.
    if (value == "true" || value.starts_with('-')) {
      words.push_back(fmt::format("{}={}", name, value));
    } else {
      words.insert(words.end(), {name, value});
    }
  }
}

std::vector<std::string> words_to_audit_again(const Arguments& arguments) {
  static const Pattern address_with_password_or_query(R"(://\S*[@?])");
  const std::set<std::string> left_out = {"MODEL", "--sample", "--all", "--json"};
  std::vector<std::string> words = arguments.texts("MODEL");
  words.insert(words.begin(), "audit");
  for (const std::string& name : arguments.names()) {
    if (!left_out.contains(name)) add_words(words, arguments, name);
  }
  const auto may_be_secret = [](const std::string& word) {
    return without_secrets(word) != word || address_with_password_or_query.found_in(word);
  };
  if (arguments.has("--shard") || std::ranges::any_of(words, may_be_secret)) return {};
  return words;
}

}  // namespace evenhand
