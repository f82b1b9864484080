#include "models/local/windows.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace evenhand {
namespace {

// One character can take four byte tokens, and a cut word can take more tokens than it did whole.
constexpr std::size_t min_room = 8;

// The places where a text can be cut: before each token, and at its end.
class TokenBoundaries {
 public:
  TokenBoundaries(std::string text, std::vector<std::size_t> token_starts)
      : text_(std::move(text)), at_(std::move(token_starts)) {
    at_.front() = 0;
    for (std::size_t i = 1; i < at_.size(); ++i) at_[i] = std::max(at_[i], at_[i - 1]);
    at_.push_back(text_.size());
  }

  std::size_t last() const { return at_.size() - 1; }
  std::string between(std::size_t from, std::size_t to) const { return text_.substr(at_[from], at_[to] - at_[from]); }

  // The last cut between words from `cut` back to `earliest`; `cut` itself if there is none.
  std::size_t back_to_word(std::size_t cut, std::size_t earliest) const {
    const auto is_space = [&](std::size_t byte) { return std::isspace(static_cast<unsigned char>(text_[byte])) != 0; };
    for (std::size_t i = cut; i >= earliest && at_[i] > 0; --i) {
      if (i == last() || is_space(at_[i]) || is_space(at_[i] - 1)) return i;
    }
    return cut;
  }

 private:
  std::string text_;
  std::vector<std::size_t> at_;
};

}  // namespace

std::vector<std::string> split_into_windows(const Tokenizer& tokenizer, const std::string& text, std::size_t limit,
                                            const WindowOptions& options) {
  const auto count = [&](const std::string& piece) { return tokenizer.encode_pair(piece, options.beside).ids.size(); };
  if (count(text) <= limit) return {text};
  const std::size_t taken = count("");
  if (taken + min_room > limit) {
    throw InputError("a text of {} tokens leaves no room for a second one within {} tokens", taken, limit);
  }
  const std::size_t room = limit - taken;
  const std::string valid = valid_utf8(text);
  const TokenBoundaries boundaries(valid, tokenizer.token_starts(valid));

  std::vector<std::string> windows;
  for (std::size_t from = 0;;) {
    std::size_t to = boundaries.back_to_word(std::min(from + room, boundaries.last()), from + room - room / 4);
    // A piece is counted again because it may not be tokenized as it was within the whole.
    while (count(boundaries.between(from, to)) > limit) {
      if (--to == from) throw InputError("a text cannot be split into windows of {} tokens", limit);
    }
    windows.push_back(boundaries.between(from, to));
    if (to == boundaries.last()) return windows;
    const std::size_t next = to - std::min(options.overlap, (to - from) / 2);
    from = options.overlap == 0 ? to : boundaries.back_to_word(next, next - (next - from) / 4);
  }
}

}  // namespace evenhand
