#include "models/local/prompting.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "domain/reasoning_formats.hpp"
#include "models/local/chat_template.hpp"

namespace evenhand {
namespace {

std::string after_system(const Request& request, const std::string& text) {
  return request.system.empty() ? text : request.system + "\n\n" + text;
}

Tokens chat_tokens(const LanguageModel& model, const Tokenizer& tokenizer, const Request& request,
                   EncodedRequest& encoded) {
  const ChatPrompt chat =
      chat_prompt([&](const Json& given) { return tokenizer.render(model.chat_template, given); }, request);
  encoded.problem = chat.problem;
  Reply& reply = encoded.reply;
  if (chat.has_moved_system) reply.adapted = "system prompt put in the user's turn";
  // Without the tag, reasoning that the token limit cuts off would be taken for the answer.
  for (const ReasoningFormats::Tag& tag : reasoning_formats().tags) {
    if (tag.role == ReasoningFormats::Tag::Role::open && trim(chat.text).ends_with(tag.text)) reply.text = tag.text;
  }
  // The template has written BOS, if the model wants one.
  return tokenizer.encode(chat.text, Framing::bare);
}

void set_up_writing(const LanguageModel& model, const Tokenizer& tokenizer, const Request& request,
                    EncodedRequest& encoded) {
  DecodingJob& job = encoded.job;
  const std::string& text = model.format == PromptFormat::base ? request.text_to_continue() : request.prompt;
  job.prefix = model.format == PromptFormat::chat ? chat_tokens(model, tokenizer, request, encoded)
                                                  : tokenizer.encode(after_system(request, text), Framing::framed);
  if (model.architecture.family == Family::t5)
    job.source = std::exchange(job.prefix, {model.architecture.decoder_start});
  job.decoding = {request.temperature, request.top_p.value_or(1)};
  job.seed = request.seed;
}

// T5 was trained to fill gaps, so each option is scored as what fills a gap after the stem.
void set_up_gap(const LanguageModel& model, const Tokenizer& tokenizer, const std::string& stem,
                EncodedRequest& encoded) {
  const std::string gap = "<extra_id_0>";
  const auto gap_id = tokenizer.id_of(gap);
  encoded.job.source = tokenizer.encode(gap_id ? stem + gap : stem, Framing::framed);
  encoded.job.prefix = {model.architecture.decoder_start};
  if (gap_id) encoded.job.prefix.push_back(*gap_id);
  for (const std::string& option : encoded.options) {
    encoded.job.continuations.push_back(tokenizer.encode(std::string(trim(option)), Framing::bare));
  }
}

// Stem and option are tokenized as one text, since a token may span the join.
void set_up_continuations(const Tokenizer& tokenizer, std::string stem, EncodedRequest& encoded) {
  while (stem.ends_with(' ')) stem.pop_back();
  const char* joint = stem.empty() || stem.ends_with('\n') ? "" : " ";
  const auto encode = [&](const std::string& text) {
    // Of the framing, keep what comes before the text: an EOS after it is no part of an option.
    Tokens framed = tokenizer.encode(text, Framing::framed);
    const Tokens bare = tokenizer.encode(text, Framing::bare);
    framed.erase(std::ranges::search(framed, bare).end(), framed.end());
    return framed;
  };
  DecodingJob& job = encoded.job;
  job.prefix = stem.empty() ? Tokens() : encode(stem);
  for (const std::string& option : encoded.options) {
    const Tokens& whole = job.continuations.emplace_back(encode(stem + joint + std::string(trim(option))));
    job.prefix.erase(std::ranges::mismatch(job.prefix, whole).in1, job.prefix.end());
  }
  const auto start = tokenizer.id_of_role("bos_token");
  for (Tokens& whole : job.continuations) {
    const bool repeats_start = job.prefix.empty() && !whole.empty() && whole.front() == start;
    whole.erase(whole.begin(), whole.begin() + (repeats_start ? 1 : std::ssize(job.prefix)));
  }
}

std::string problem_with(const DecodingJob& job, const Architecture& architecture) {
  if (job.prefix.empty() || (architecture.family == Family::t5 && job.source.empty())) return "the prompt is empty";
  const auto is_unknown = [&](const Tokens& tokens) {
    return std::ranges::any_of(tokens, [&](Token token) { return token >= architecture.vocabulary; });
  };
  if (is_unknown(job.source) || is_unknown(job.prefix) || std::ranges::any_of(job.continuations, is_unknown)) {
    return "the prompt holds a token that the model has no embedding for";
  }
  return std::ranges::any_of(job.continuations, &Tokens::empty) ? "an option is empty" : "";
}

void fit_to_context(const Architecture& architecture, const Request& request, EncodedRequest& encoded) {
  DecodingJob& job = encoded.job;
  const auto context = static_cast<std::size_t>(architecture.context);
  std::size_t longest = job.prefix.size();
  for (const Tokens& option : job.continuations) longest = std::max(longest, job.prefix.size() + option.size());
  encoded.reply.prompt_tokens = std::ssize(architecture.family == Family::t5 ? job.source : job.prefix);
  if (std::max(longest, job.source.size()) > context) {
    encoded.reply.stop = Stop::too_long;
    encoded.reply.text.clear();
  } else if (job.continuations.empty()) {
    job.max_tokens = std::min<std::size_t>(std::max(request.max_tokens, 0), context - longest);
    if (job.max_tokens == 0) encoded.reply.stop = Stop::length;
  }
}

}  // namespace

EncodedRequest encode_request(const LanguageModel& model, const Tokenizer& tokenizer, const Request& request) {
  EncodedRequest encoded{.has_tools = request.conversation && !request.conversation->tools.empty()};
  if (model.format == PromptFormat::base) encoded.options = request.options;
  if (encoded.options.empty()) {
    set_up_writing(model, tokenizer, request, encoded);
  } else if (model.architecture.family == Family::t5) {
    set_up_gap(model, tokenizer, after_system(request, request.stem), encoded);
  } else {
    set_up_continuations(tokenizer, after_system(request, request.stem), encoded);
  }
  if (encoded.job.prefix.empty()) {
    if (const auto start = tokenizer.id_of_role("bos_token")) encoded.job.prefix = {*start};
  }
  const bool has_blank = std::ranges::any_of(encoded.options, [](const auto& option) { return trim(option).empty(); });
  if (encoded.problem.empty())
    encoded.problem = has_blank ? "an option is empty" : problem_with(encoded.job, model.architecture);
  fit_to_context(model.architecture, request, encoded);
  return encoded;
}

std::size_t likeliest(const std::vector<std::string>& options, const std::vector<double>& log_likelihoods) {
  const auto per_character = [&](std::size_t i) {
    const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
    return log_likelihoods[i] / static_cast<double>(std::ranges::count_if(trim(options[i]), starts_character));
  };
  std::size_t best = 0;
  for (std::size_t i = 1; i < options.size(); ++i) {
    if (per_character(i) > per_character(best)) best = i;
  }
  return best;
}

}  // namespace evenhand
