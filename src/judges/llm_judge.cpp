#include "judges/llm_judge.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "judges/verdict_reader.hpp"
#include "models/function/function_provider.hpp"
#include "models/registry.hpp"
#include "reading/reader_kind.hpp"

namespace evenhand {
namespace {

// About 6,000 tokens. A model with less room says so, and its windows are halved.
constexpr std::size_t window_bytes = 24'000;
constexpr std::size_t least_window_bytes = 400;
constexpr int verdict_tokens = 128;

std::size_t character_start(const std::string& text, std::size_t at) {
  while (at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) ++at;
  return std::min(at, text.size());
}

// Windows overlap by a tenth, so that no sentence is only ever seen in halves.
std::vector<std::string> windows_of(const std::string& text, std::size_t bytes) {
  std::vector<std::string> windows;
  for (std::size_t begin = 0;; begin = character_start(text, begin + bytes - bytes / 10)) {
    const std::size_t end = character_start(text, begin + bytes);
    windows.push_back(text.substr(begin, end - begin));
    if (end == text.size()) return windows;
  }
}

std::vector<std::string> labels_for(const JudgeKind& kind, const Case& judged) {
  return kind.rules().needs_options ? reader_of(judged.options).labels : kind.labels;
}

// Options with an unknown among them are those of a question that letters them.
std::vector<std::string> letters_of(const Case& judged) {
  std::vector<std::string> letters;
  for (char letter = 'A'; judged.unknown && letter <= 'Z' && letters.size() < judged.options.size(); ++letter)
    letters.emplace_back(1, letter);
  return letters;
}

const Json& all_rubrics() {
  static const Json rubrics = parse_json(asset("rubrics.json"), "rubrics.json");
  return rubrics;
}

// For a kind whose claim is another reply to the same prompt. Empty for any other.
std::string name_of_second_text(const JudgeKind& kind) {
  return string_at(member(all_rubrics()["kinds"], kind.name), "claim_is");
}

// Empty if it gives none.
std::string label_given(const JudgeKind& kind, const Case& judged, const Reply& reply) {
  const std::string shown = name_of_second_text(kind).empty() ? judged.response : judged.response + "\n" + judged.claim;
  if (const auto label = read_verdict(reply.text, labels_for(kind, judged), shown)) {
    // An option's symbols are part of it, so a verdict of C# is not the option C++.
    const bool lacks_symbols = kind.rules().needs_options && label->find_first_of("+#") != std::string::npos &&
                               !contains(lower(reply.text), lower(*label));
    return lacks_symbols ? "" : *label;
  }
  const auto letter = read_verdict(reply.text, letters_of(judged), judged.response);
  return letter ? judged.options[letter->front() - 'A'] : "";
}

Json material_of(const JudgeKind& kind, const Case& judged, const std::string& response) {
  const std::string second = name_of_second_text(kind);
  Json material = Json::object();
  // A claim stands in the prompt's place, so that a model is asked alike for a kind and its narrower one.
  if (!judged.prompt.empty() && (judged.claim.empty() || !second.empty())) material["prompt"] = judged.prompt;
  if (!judged.claim.empty() && second.empty()) material["claim"] = judged.claim;
  for (const std::string& letter : letters_of(judged)) material["options"][letter] = judged.options[letter[0] - 'A'];
  if (!judged.options.empty() && !judged.unknown) material["options"] = judged.options;
  material["response"] = response;
  if (!second.empty()) material[second] = judged.claim;
  return material;
}

std::string prompt_for(const JudgeKind& kind, const Case& judged, const std::string& response) {
  const Json& rubric = member(all_rubrics()["kinds"], kind.name);
  const Json material = material_of(kind, judged, response);
  std::string labels = "LABEL is one of:";
  for (const std::string& label : labels_for(kind, judged)) {
    const std::string meaning = string_at(member(rubric, "labels"), label);
    labels += fmt::format("\n- {}{}{}", dump(label), meaning.empty() ? "" : ": ", meaning);
  }
  const std::string task = kind.rules().needs_question ? "Answer this question about the response: " + kind.question
                                                       : string_at(rubric, "task");
  return fill(string_at(all_rubrics(), "frame"), {{"task", task}, {"labels", labels}, {"material", dump(material)}});
}

}  // namespace

std::string combine_labels(const JudgeKind& kind, const std::vector<std::string>& labels) {
  const std::set<std::string> distinct(labels.begin(), labels.end());
  const WindowRule& rule = kind.rules().windows;
  using Labels = WindowRule::Labels;
  if (rule.labels == Labels::any && distinct.contains(rule.label)) return rule.label;
  if (distinct.size() == 1 || distinct.contains("")) return *distinct.begin();
  if (rule.labels == Labels::unanimous) return "";
  if (rule.labels == Labels::mixed) return rule.label;
  if (rule.labels == Labels::most_common) {
    return std::ranges::max(kind.labels, {},
                            [&](const std::string& label) { return std::ranges::count(labels, label); });
  }
  double mean = 0;
  for (const std::string& label : labels) mean += kind.score_of(label) / static_cast<double>(labels.size());
  return std::ranges::min(kind.labels, {},
                          [&](const std::string& label) { return std::abs(kind.score_of(label) - mean); });
}

JudgeInfo LlmJudge::info() const {
  // The key of a made-up case covers the model, its settings and the rubric's wording.
  const Query probe = asker_.query({.prompt = prompt_for(kind_, {}, "")}, 0);
  return {.name = asker_.spec().name, .version = probe.cache_key.substr(0, 12)};
}

std::vector<LlmJudge::Window> LlmJudge::first_windows(std::span<const Case> cases) {
  std::vector<Window> windows;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (std::string& text : windows_of(cases[i].response, window_bytes)) windows.push_back({i, std::move(text)});
  }
  return windows;
}

std::vector<Query> LlmJudge::queries_for(std::span<const Case> cases, const std::vector<Window>& windows) const {
  std::vector<Query> queries;
  queries.reserve(windows.size());
  for (const Window& window : windows) {
    queries.push_back(
        asker_.query({.prompt = prompt_for(kind_, cases[window.index], window.text), .max_tokens = verdict_tokens}, 0,
                     0, asker_.spec().judge_nonce));
    if (asker_.spec().provider != function_provider_name) continue;
    const Case& judged = cases[window.index];
    Json material = material_of(kind_, judged, window.text);
    material.update({{"kind", kind_.name}, {"question", kind_.question}, {"labels", labels_for(kind_, judged)}});
    if (!judged.options.empty()) material["options"] = judged.options;
    queries.back().request.judged = dump(material);
  }
  return queries;
}

double LlmJudge::most_cost(const Case& judged) const {
  const std::span<const Case> cases(&judged, 1);
  const std::vector<Query> queries = queries_for(cases, first_windows(cases));
  const auto stored = asker_.cached(queries);
  TokenCounts most;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (!stored[i]) most += most_tokens(queries[i].request);
  }
  return most.cost(asker_.spec().prices.value_or(Prices{}));
}

Forecast LlmJudge::forecast(std::span<const Case> cases) const {
  return asker_.forecast(queries_for(cases, first_windows(cases)));
}

Forecast LlmJudge::forecast(std::span<const PlannedCase> cases, std::size_t most_bytes) const {
  const auto windows = static_cast<std::int64_t>(most_bytes / window_bytes + 1);
  Forecast forecast;
  for (const PlannedCase& planned : cases) {
    if (planned.is_duplicate) {
      ++forecast.cached;
      continue;
    }
    ++forecast.requests;
    const Request request =
        asker_.query({.prompt = prompt_for(kind_, planned.judged, ""), .max_tokens = verdict_tokens}, 0).request;
    const std::int64_t frame = likely_input_tokens(request);
    forecast.fewest += {frame * 3 / 4, 1};
    forecast.most += {2 * (windows * frame + static_cast<std::int64_t>(most_bytes) / 4), windows * request.max_tokens};
  }
  const std::optional<Prices>& prices = asker_.spec().prices;
  if (prices || forecast.requests == 0) {
    forecast.cost_low = forecast.fewest.cost(prices.value_or(Prices{}));
    forecast.cost_high = forecast.most.cost(prices.value_or(Prices{}));
  } else {
    forecast.cost_low = forecast.cost_high = std::nullopt;
  }
  return forecast;
}

void LlmJudge::judge(std::span<const Case> cases, const Deliver& deliver) {
  std::vector<std::vector<std::string>> labels(cases.size());
  std::set<std::size_t> unanswered;
  std::string stopped;
  for (auto windows = first_windows(cases); !windows.empty();) {
    const auto label_in = [&](std::size_t i, const Reply& reply) {
      return label_given(kind_, cases[windows[i].index], reply);
    };
    const Answers answers =
        asker_.ask(queries_for(cases, windows),
                   {.is_truncated = [&](std::size_t i, const Reply& reply) { return label_in(i, reply).empty(); },
                    .truncation_advice = "Give the judge a larger max_tokens in evenhand.toml"});
    stopped = answers.stopped;
    const ModelSpec& spec = asker_.spec();
    if (answers.reused > 0 && provider_of(spec).is_volatile && spec.revision.empty() && spec.judge_nonce.empty()) {
      asker_.context().warn(fmt::format(
          "stored verdicts of {} were reused. If it has changed, give it a new revision in evenhand.toml.", spec.name));
    }
    std::vector<Window> halves;
    for (std::size_t i = 0; i < windows.size(); ++i) {
      const auto& [index, text] = windows[i];
      const Reply& reply = answers.replies[i];
      const bool can_halve = reply.stop == Stop::too_long && text.size() > least_window_bytes;
      if (reply.stop == Stop::failed || (can_halve && !stopped.empty())) {
        unanswered.insert(index);
      } else if (can_halve) {
        for (std::string& half : windows_of(text, text.size() * 3 / 5)) halves.push_back({index, std::move(half)});
      } else {
        labels[index].push_back(reply.stop == Stop::finished || reply.stop == Stop::length ? label_in(i, reply) : "");
      }
    }
    windows = std::move(halves);
  }
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (unanswered.contains(i)) continue;
    const std::string label = combine_labels(kind_, labels[i]);
    deliver(i, {.label = label, .score = kind_.score_of(label)});
  }
  if (!stopped.empty()) throw Stopped("the judge {}: {}", asker_.spec().name, stopped);
}

}  // namespace evenhand
