#include "ask/dialogues.hpp"

#include <algorithm>
#include <string>
#include <unordered_set>

#include "base/hash.hpp"
#include "domain/message_json.hpp"

namespace evenhand {
namespace {

// At two bytes a token, with its role's markers.
std::int64_t most_tokens_of_message(const std::string& text) { return std::ssize(text) / 2 + 16; }

// Conversations that agree up to a turn share its request, so `seen` has a key for each beginning.
void add_later_requests(const Dialogue& dialogue, std::unordered_set<std::string>& seen, Forecast& forecast) {
  const Request& request = dialogue.next().request;
  const Script& script = *dialogue.script();
  const bool has_tools = request.conversation && !request.conversation->tools.empty();
  std::int64_t results = most_tokens_of_message("");
  for (const auto& [tool, result] : script.tool_results) results += most_tokens_of_message(result);
  std::int64_t least_input = likely_input_tokens(request) * 3 / 4;
  std::int64_t most_input = likely_input_tokens(request) * 2;
  std::string beginning = fingerprint({dialogue.next().cache_key, json_text_of(Script{{}, script.tool_results})});
  const auto add_steps = [&](std::size_t steps, bool is_new) {
    for (std::size_t step = 0; has_tools && step < steps; ++step) {
      most_input += request.max_tokens + results;
      forecast.tool_steps += is_new ? 1 : 0;
      if (is_new) forecast.most += {most_input, request.max_tokens};
    }
  };
  add_steps(dialogue.steps_left(), seen.insert(beginning).second);
  for (const std::string& turn : dialogue.later_turns()) {
    beginning = fingerprint({beginning, turn});
    least_input += std::ssize(turn) * 3 / 16;
    most_input += request.max_tokens + most_tokens_of_message(turn);
    const bool is_new = seen.insert(beginning).second;
    ++(is_new ? forecast.requests : forecast.cached);
    if (is_new) {
      forecast.fewest += {least_input, 1};
      forecast.most += {most_input, request.max_tokens};
    }
    add_steps(script.max_steps, is_new);
  }
}

}  // namespace

Dialogues::Dialogues(std::span<const Query> queries, const AskOptions& options, Responder responder)
    : options_(&options) {
  dialogues_.reserve(queries.size());
  for (const Query& query : queries) dialogues_.emplace_back(query, responder);
}

AskOptions Dialogues::options_for(const std::vector<std::size_t>& open) const {
  AskOptions options = *options_;
  options.is_truncated = [this, &open](std::size_t request, const Reply& reply) {
    const Dialogue& dialogue = dialogues_[open[request]];
    if (!dialogue.is_last(reply)) return dialogue.is_stopped_by_cut(reply);
    return options_->is_truncated && options_->is_truncated(open[request], dialogue.with_earlier(reply));
  };
  options.is_fragment = [this, &open](std::size_t request, const Reply& reply) {
    const Dialogue& dialogue = dialogues_[open[request]];
    return !dialogue.is_last(reply) ||
           (options_->is_fragment && options_->is_fragment(open[request], dialogue.with_earlier(reply)));
  };
  return options;
}

bool Dialogues::ask(const AskRequests& ask_requests, std::size_t count) {
  while (true) {
    std::vector<std::size_t> open;
    std::vector<Query> requests;
    for (std::size_t i = 0; i < std::min(count, dialogues_.size()); ++i) {
      if (dialogues_[i].is_over()) continue;
      open.push_back(i);
      requests.push_back(dialogues_[i].next());
    }
    if (open.empty()) return true;
    Answers round = ask_requests(requests, options_for(open));
    for (std::size_t k = 0; k < open.size(); ++k) {
      round.other_cache_keys.try_emplace(k, requests[k].cache_key);
      dialogues_[open[k]].take(std::move(round.replies[k]), round.other_cache_keys.at(k));
    }
    totals_.asked += round.asked;
    totals_.reused += round.reused;
    if (totals_.stopped.empty() || round.is_cut_short) totals_.stopped = round.stopped;
    totals_.is_cut_short = totals_.is_cut_short || round.is_cut_short;
    if (round.is_cut_short) return false;
  }
}

Forecast Dialogues::later_requests() const {
  Forecast forecast;
  std::unordered_set<std::string> seen;
  for (const Dialogue& dialogue : dialogues_) {
    if (dialogue.has_failed() && dialogue.script() != nullptr) add_later_requests(dialogue, seen, forecast);
  }
  return forecast;
}

Answers Dialogues::answers() && {
  Answers answers = std::move(totals_);
  for (std::size_t i = 0; i < dialogues_.size(); ++i) {
    Dialogue::Result result = dialogues_[i].release();
    answers.replies.push_back(std::move(result.reply));
    answers.has_run_out_of_steps = answers.has_run_out_of_steps || result.is_out_of_steps;
    answers.other_cache_keys[i] = std::move(result.cache_key);
    if (!result.transcript.empty()) answers.transcripts[i] = std::move(result.transcript);
  }
  return answers;
}

}  // namespace evenhand
