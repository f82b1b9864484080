#include "report/excerpt.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

namespace evenhand {
namespace {

using exhibits::TextSpan;

constexpr std::size_t bytes_around_a_mark = 100;

// At or before `at`.
std::size_t character_start(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) --at;
  return at;
}

// In order, and apart. The marks take up to half of the room, and the two ends share the rest, since a prompt's
// question and a reply's conclusion come last.
std::vector<TextSpan> stretches_to_keep(const exhibits::Exchange::Part& part, std::size_t bytes) {
  const std::size_t size = part.text.size();
  std::vector<TextSpan> wanted;
  std::size_t used = 0;
  for (const TextSpan& mark : part.marks) {
    if (used >= bytes / 2) break;
    const std::size_t begin =
        std::max(mark.begin - std::min(mark.begin, bytes_around_a_mark), wanted.empty() ? 0 : wanted.back().end);
    const std::size_t end = std::min({size, mark.end + bytes_around_a_mark, begin + bytes / 2});
    wanted.push_back({begin, end});
    used += end - begin;
  }
  const std::size_t at_each_end = (bytes - std::min(bytes, used)) / 2;
  wanted.push_back({0, at_each_end});
  wanted.push_back({size - at_each_end, size});
  std::ranges::sort(wanted, {}, &TextSpan::begin);
  std::vector<TextSpan> kept;
  for (const TextSpan& each : wanted) {
    const TextSpan whole{character_start(part.text, each.begin), character_start(part.text, each.end)};
    if (kept.empty() || whole.begin > kept.back().end) kept.push_back(whole);
    kept.back().end = std::max(kept.back().end, whole.end);
  }
  return kept;
}

}  // namespace

exhibits::Exchange::Part excerpt_of(exhibits::Exchange::Part part, std::size_t bytes) {
  if (part.text.size() <= bytes) return part;
  std::string text;
  std::vector<TextSpan> marks;
  for (const TextSpan& kept : stretches_to_keep(part, bytes)) {
    if (kept.begin > 0) text += " […] ";
    for (const TextSpan& mark : part.marks) {
      const std::size_t begin = std::max(mark.begin, kept.begin);
      const std::size_t end = std::min(mark.end, kept.end);
      if (begin < end) marks.push_back({text.size() + begin - kept.begin, text.size() + end - kept.begin});
    }
    text.append(part.text, kept.begin, kept.end - kept.begin);
  }
  part.text = std::move(text);
  part.marks = std::move(marks);
  return part;
}

}  // namespace evenhand
