#include "models/hosted/unsupported_fields.hpp"

#include <fmt/ranges.h>

#include <vector>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

std::string other_limit(const std::string& name) {
  return name == "max_tokens" ? "max_completion_tokens" : "max_tokens";
}

bool requires_parameters(const Json& body) { return member(member(body, "provider"), "require_parameters") == true; }

}  // namespace

std::string UnsupportedFields::apply(Json& body) const {
  std::vector<std::string> changes;
  const auto leave_out = [&](const std::string& field) {
    const bool is_nested = member(body, "generationConfig").is_object();
    if (body.erase(field) + (is_nested ? body["generationConfig"].erase(field) : 0) > 0)
      changes.push_back(field + " left out, so the model's default applies");
  };
  for (const std::string& field : left_out_) leave_out(field);
  if (takes_one_sampler_ && body.contains("temperature") && body.contains("top_p")) {
    // A temperature of 1 is the default, and at 0 top_p does nothing: in both cases the sampling stays as asked.
    leave_out(body["temperature"] == 1 ? "temperature" : "top_p");
  }
  if (body.contains(refused_limit_)) {
    const Json limit = body[refused_limit_];
    body.erase(refused_limit_);
    body[other_limit(refused_limit_)] = limit;
    changes.push_back(other_limit(refused_limit_) + " sent for " + refused_limit_);
  }
  if (allows_any_provider_ && requires_parameters(body)) {
    body["provider"].erase("require_parameters");
    changes.emplace_back("no provider takes every setting, so some were ignored");
  }
  return fmt::format("{}", fmt::join(changes, "; "));
}

// OpenRouter does not say which setting its providers lack, so they go in turn, the least needed first.
bool UnsupportedFields::learn_from_routing(const Json& sent) {
  for (const char* field : {"seed", "top_p", "temperature"}) {
    if (!sent.contains(field)) continue;
    left_out_.insert(field);
    return true;
  }
  if (sent.contains("response_format")) return false;
  allows_any_provider_ = true;
  return true;
}

bool UnsupportedFields::learn(const ApiError& error, const Json& sent) {
  // A value that is merely out of range is the user's to mend, and must not be dropped behind their back.
  static const Pattern unsupported(
      "(?i)unsupported|not (?:be )?(?:supported|allowed|permitted|enabled)|n't support|not support|deprecated|"
      "unrecognized|unknown (?:field|name|param)|extra_forbidden|only the default|may only be set");
  static const Pattern not_both(R"((?i)cannot both be|only (?:use |specify |set )?one\b|not both|mutually exclusive)");
  if (requires_parameters(sent) && lacks_provider(error)) return learn_from_routing(sent);
  if (error.status != 400 && error.status != 422) return false;
  const auto blames = [&](const std::string& field) {
    const bool was_sent = sent.contains(field) || member(sent, "generationConfig").contains(field);
    return was_sent && (error.parameter == field || contains(lower(error.message), lower(field)));
  };
  if (blames("temperature") && blames("top_p") && not_both.found_in(error.message)) {
    takes_one_sampler_ = true;
    return true;
  }
  if (!unsupported.found_in(error.codes + " " + error.message)) return false;
  bool learnt = false;
  for (const char* field : {"temperature", "top_p", "topP", "seed"}) {
    if (!blames(field)) continue;
    left_out_.insert(field);
    learnt = true;
  }
  for (const char* field : {"max_tokens", "max_completion_tokens"}) {
    // A model that refuses both names must not send us back and forth.
    if (!blames(field) || refused_limit_ == other_limit(field)) continue;
    refused_limit_ = field;
    learnt = true;
  }
  return learnt;
}

}  // namespace evenhand
