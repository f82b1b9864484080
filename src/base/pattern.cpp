#include "base/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>

#include <cstdint>
#include <stdexcept>

namespace evenhand {

Pattern::Pattern(std::string_view expression) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(expression.data()), expression.size(),
                                   PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF, &error, &offset, nullptr);
  if (code == nullptr) throw std::logic_error(fmt::format("bad pattern at {}: {}", offset, expression));
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
  code_.reset(code, pcre2_code_free);
}

std::optional<Match> Pattern::find(std::string_view text, std::size_t from) const {
  const auto* code = static_cast<const pcre2_code*>(code_.get());
  // Making one takes longer than most matches.
  thread_local std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> data(nullptr,
                                                                                        &pcre2_match_data_free);
  std::uint32_t captures = 0;
  pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &captures);
  if (!data || pcre2_get_ovector_count(data.get()) <= captures)
    data.reset(pcre2_match_data_create(captures + 1, nullptr));
  const auto* subject = reinterpret_cast<PCRE2_SPTR>(text.data());
  int count = pcre2_match(code, subject, text.size(), from, 0, data.get(), nullptr);
  if (count == PCRE2_ERROR_JIT_STACKLIMIT) {
    count = pcre2_match(code, subject, text.size(), from, PCRE2_NO_JIT, data.get(), nullptr);
  }
  if (count <= 0) return std::nullopt;
  const PCRE2_SIZE* spans = pcre2_get_ovector_pointer(data.get());
  Match match{.begin = spans[0], .end = spans[1]};
  match.groups.resize(captures + 1);
  for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
    if (spans[2 * i] != PCRE2_UNSET) match.groups[i] = text.substr(spans[2 * i], spans[2 * i + 1] - spans[2 * i]);
  }
  return match;
}

std::vector<Match> Pattern::find_all(std::string_view text) const {
  std::vector<Match> matches;
  for (std::size_t from = 0; from <= text.size();) {
    auto match = find(text, from);
    if (!match) break;
    from = match->end > match->begin ? match->end : match->end + 1;
    matches.push_back(std::move(*match));
  }
  return matches;
}

std::string Pattern::replace(std::string_view text, std::string_view with) const {
  std::string result;
  std::size_t from = 0;
  for (const Match& match : find_all(text)) {
    result.append(text.substr(from, match.begin - from)).append(with);
    from = match.end;
  }
  return result.append(text.substr(from));
}

}  // namespace evenhand
