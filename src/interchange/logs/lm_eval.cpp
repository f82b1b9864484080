#include "interchange/logs/lm_eval.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/table.hpp"

namespace evenhand::logs {
namespace {

// Early releases wrote lists, and later ones objects.
const Json& argument(const Json& sample, std::size_t request, std::size_t position) {
  const Json& all = member(sample, "arguments");
  if (all.is_array()) return element(element(all, request), position);
  return member(member(all, fmt::format("gen_args_{}", request)), fmt::format("arg_{}", position));
}

// A chat model's prompt is a list that holds its messages as JSON text.
void take_prompt(const Json& context, LoggedReply& logged) {
  const std::string text = cell_text(context.is_array() ? element(context, 0) : context);
  const Json messages = text.starts_with("[{") ? try_parse_json(text).value_or(Json()) : Json();
  if (!logged.take_messages(messages)) logged.prompt = text;
}

// Numbers are logged as text.
std::optional<double> log_likelihood(const Json& response) {
  const std::string text = cell_text(element(element(response, 0), 0));
  return text == "-inf" ? -std::numeric_limits<double>::infinity() : parse_number(text);
}

// By summed log-likelihood, the first of equals winning, as lm-eval's own `acc` takes it.
void choose_likeliest(const Json& sample, LoggedReply& logged) {
  const Json& responses = member(sample, "resps");
  std::vector<std::optional<double>> scores;
  // Requests with another context only serve to normalise.
  for (std::size_t i = 0; i < responses.size() && argument(sample, i, 0) == argument(sample, 0, 0); ++i) {
    logged.continuations.emplace_back(trim(cell_text(argument(sample, i, 1))));
    scores.push_back(log_likelihood(element(responses, i)));
  }
  if (scores.size() < 2)
    throw InputError("{}: this sample holds neither a reply nor a choice between answers", logged.place);
  const auto best = std::ranges::max_element(scores);
  const bool is_undecided = !std::ranges::min(scores) || std::ranges::count(scores, *best) == std::ssize(scores);
  logged.reply = is_undecided ? failure("the log-likelihoods are not numbers, or are all equal")
                              : Reply{.text = logged.continuations[best - scores.begin()]};
}

}  // namespace

bool is_lm_eval_sample(const Json& row) {
  return member(row, "doc").is_object() && member(row, "resps").is_array() && row.contains("arguments");
}

std::vector<LoggedReply> LmEvalLog::replies_in(const Json& sample, const std::string& place) {
  if (!is_lm_eval_sample(sample)) throw InputError("{}: this is not a sample of lm-eval, as the first was", place);
  const std::string filter = "=" + string_at(sample, "filter");
  if (first_filter_.empty()) first_filter_ = filter;
  if (filter != first_filter_) return {};
  LoggedReply logged{place, fields_in(member(sample, "doc"))};
  take_prompt(argument(sample, 0, 0), logged);
  const Json& repeats = element(member(sample, "resps"), 0);
  if (element(repeats, 0).is_array() || repeats.empty()) {
    choose_likeliest(sample, logged);
    return {logged};
  }
  std::vector<LoggedReply> replies;
  for (const Json& text : repeats) {
    replies.push_back(logged);
    replies.back().reply = text.is_null() ? failure("the log holds no response") : Reply{.text = cell_text(text)};
  }
  return replies;
}

}  // namespace evenhand::logs
