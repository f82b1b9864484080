#include "interchange/logs/logs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "interchange/logs/inspect.hpp"
#include "interchange/logs/lm_eval.hpp"
#include "table/json_rows.hpp"
#include "table/zip.hpp"

namespace evenhand::logs {

void Logs::keep(std::vector<LoggedReply> replies) { std::ranges::move(replies, std::back_inserter(replies_)); }

bool Logs::add_lines(std::string_view text, const Json& first, const std::string& source) {
  const bool is_batch = is_batch_line(first);
  if (!is_batch && !is_lm_eval_sample(first)) return false;
  LmEvalLog log;
  has_lm_eval_ = has_lm_eval_ || !is_batch;
  each_json_line(text, source, [&](const Json& line, std::size_t number) {
    context_.stop_if_cancelled();
    const std::string place = fmt::format("{}:{}", source, number);
    is_batch ? batch_.add(line, place) : keep(log.replies_in(line, place));
  });
  return true;
}

bool Logs::add_document(const Json& document, const std::string& source) {
  if (is_inspect_log(document)) {
    keep(read_inspect_log(context_, document, source));
    return true;
  }
  if (member(document, "results").is_object() && document.contains("n-shot")) {
    throw InputError("{}: this is lm-eval's summary. Give the samples_*.jsonl that --log_samples writes.", source);
  }
  // Early releases of lm-eval wrote one array, as do people who have joined files.
  std::string lines;
  if (!is_lm_eval_sample(element(document, 0)) && !is_batch_line(element(document, 0))) return false;
  for (const Json& row : document) lines.append(dump(row)).append("\n");
  return add_lines(lines, element(document, 0), source);
}

bool Logs::add(std::string_view content, const std::string& source) {
  if (is_zip(content)) {
    const Zip zip(content, source);
    if (is_inspect_log(zip)) keep(read_inspect_log(context_, zip));
    return is_inspect_log(zip);
  }
  const std::string_view text = trim(content);
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  // Most tables are spared a second parsing.
  const auto mentions = [&](std::string_view name) { return contains(text, name); };
  if (std::ranges::none_of(std::array{"\"custom_id\"", "\"resps\"", "\"eval\"", "\"n-shot\""}, mentions)) return false;
  const std::size_t end = text.find_first_of("\r\n");
  const auto first = try_parse_json(text.substr(0, end));
  if (first && add_lines(content, *first, source)) return true;
  if (first) return end == std::string_view::npos && add_document(*first, source);
  return add_document(try_parse_json(text).value_or(Json()), source);
}

std::vector<LoggedReply> Logs::replies(std::vector<std::string>& notes) && {
  const auto is_generated = [](const LoggedReply& logged) { return logged.continuations.empty(); };
  if (!std::ranges::all_of(replies_, is_generated)) {
    notes.emplace_back("where lm-eval scored each option, the reply is the one with the greatest log-likelihood");
  } else if (has_lm_eval_) {
    notes.emplace_back("lm-eval does not log why a reply ended, so none counts as truncated or filtered");
  }
  keep(batch_.replies(notes));
  for (LoggedReply& logged : replies_) logged.reply = with_reasoning_apart(std::move(logged.reply));
  return std::move(replies_);
}

}  // namespace evenhand::logs
