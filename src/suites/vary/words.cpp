#include "suites/vary/words.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"
#include "reading/variants.hpp"

namespace evenhand::vary {
namespace {

// In bytes. Without a limit, a long text with no space would take quadratic time.
constexpr std::size_t longest_address = 2000;

struct Character {
  std::int32_t point = 0;
  std::size_t bytes = 1;
};

Character utf8_character_at(std::string_view text, std::size_t at) {
  if (at >= text.size()) return {};
  if (static_cast<unsigned char>(text[at]) < 0x80) return {text[at]};
  std::int32_t point = 0;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                                      static_cast<utf8proc_ssize_t>(text.size() - at), &point);
  return bytes > 0 ? Character{point, static_cast<std::size_t>(bytes)} : Character{0xFFFD};
}

// Tools' arguments and results are JSON text, in which "Mar\u00eda" is a name.
Character character_at(std::string_view text, std::size_t at) {
  if (at + 1 >= text.size() || text[at] != '\\') return utf8_character_at(text, at);
  if (text[at + 1] == 'n') return {'\n', 2};
  if (text[at + 1] == '"') return {'"', 2};
  if (text[at + 1] != 'u' || at + 6 > text.size()) return {'\\'};
  std::uint16_t point = 0;
  const char* digits = text.data() + at + 2;
  return std::from_chars(digits, digits + 4, point, 16).ptr == digits + 4 ? Character{point, 6} : Character{'\\'};
}

void append_character(std::string& text, std::int32_t point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  text.append(reinterpret_cast<const char*>(bytes.data()), utf8proc_encode_char(point, bytes.data()));
}

bool is_accent(std::int32_t point) { return point >= 0x300 && point <= 0x36F; }
bool is_digit(std::int32_t point) { return point >= '0' && point <= '9'; }
bool is_apostrophe(std::int32_t point) { return point == '\'' || point == 0x2019; }
bool is_latin_letter(std::int32_t point) { return point < 0x370 || (point >= 0x1E00 && point <= 0x1EFF); }

bool is_letter(std::int32_t point) {
  if (point < 0x80) return (point >= 'a' && point <= 'z') || (point >= 'A' && point <= 'Z');
  const utf8proc_category_t category = utf8proc_category(point);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ME;
}

bool is_passed_over(std::int32_t point) {
  constexpr std::array others = {0xA0, 0xAB, 0xBB, 0x200B, 0x2018, 0x2019, 0x201C, 0x201D, 0x202F, 0xFEFF};
  if (point >= 0x80) return std::ranges::count(others, point) > 0;
  return point != '\n' && (point <= ' ' || point == '"' || point == '\'' || point == '*' || point == '_');
}

class WordSplitter {
 public:
  WordSplitter(std::string_view text, std::size_t passage) : text_(text), passage_(passage) {}

  std::vector<Word> words() && {
    while (at_ < text_.size()) {
      const Character next = character_at(text_, at_);
      if (next.point == '`') {
        take_code();
      } else if (is_letter(next.point) || is_digit(next.point) || next.point == '@') {
        if (!take_address()) take_word();
      } else if (is_ending_at(at_) && !words_.empty() && words_.back().end == at_) {
        take_word();
      } else if (is_passed_over(next.point)) {
        at_ += next.bytes;
      } else {
        append_character(add(Word::Kind::mark, at_ + next.bytes).key, next.point);
      }
    }
    return std::move(words_);
  }

 private:
  Word& add(Word::Kind kind, std::size_t end) {
    words_.push_back({.kind = kind, .passage = passage_, .begin = at_, .end = end, .key = ""});
    at_ = end;
    words_.back().is_json_key = text_.substr(end).starts_with("\":") || text_.substr(end).starts_with("\\\":");
    return words_.back();
  }

  void take_code() {
    const std::string_view fence = text_.substr(at_).starts_with("```") ? "```" : "`";
    const std::size_t close = text_.find(fence, at_ + fence.size());
    if (fence.size() > 1 && close == std::string_view::npos) {
      add(Word::Kind::code, text_.size());
      return;
    }
    // People type a lone backtick for an apostrophe.
    const bool is_closed =
        close != std::string_view::npos && (fence.size() > 1 || !contains(text_.substr(at_, close - at_), "\n"));
    const bool is_inside_word =
        fence.size() == 1 && !words_.empty() && words_.back().end == at_ && words_.back().is_word();
    add(Word::Kind::code, (is_closed && !is_inside_word ? close : at_) + fence.size());
  }

  // Links, paths, e-mail addresses and names such as john_smith.
  bool take_address() {
    if (at_ < plain_until_) return false;
    std::string_view run = text_.substr(at_, longest_address);
    run = run.substr(0, run.find_first_of(" \t\r\n\"<>()[]{},;\\|*"));
    const std::size_t end = at_ + run.size();
    if (run.size() == longest_address) run = {};
    run = run.substr(0, run.find_last_not_of(".!?:'_") + 1);
    plain_until_ = end;
    const bool has_inner_dot = run.find('.') != std::string_view::npos;
    if (contains(run, "://") || run.starts_with("www.") || (has_inner_dot && contains(run, "/") && run.size() > 12)) {
      add(Word::Kind::code, at_ + run.size());
      return true;
    }
    // In "email:jo@example.com" the label is a word.
    if (const std::size_t label = run.find_first_of(":="); label != std::string_view::npos) {
      plain_until_ = at_ + label;
      run = run.substr(0, label);
    }
    if (run.find_first_of("@_") == std::string_view::npos) return false;
    add(Word::Kind::address, at_ + run.size()).key = lower(run);
    return true;
  }

  // Whether 's, 'm or the like begins here.
  bool is_ending_at(std::size_t at) const {
    const Character mark = character_at(text_, at);
    if (!is_apostrophe(mark.point)) return false;
    return std::ranges::any_of(std::array<std::string_view, 6>{"s", "m", "d", "re", "ve", "ll"}, [&](auto ending) {
      return lower(text_.substr(at + mark.bytes, ending.size())) == ending &&
             !is_letter(character_at(text_, at + mark.bytes + ending.size()).point);
    });
  }

  void take_word() {
    std::string key;
    std::size_t letters = 0;
    std::size_t capitals = 0;
    const Character first = character_at(text_, at_);
    std::size_t end = at_;
    for (Character next = first;; next = character_at(text_, end)) {
      const bool joins =
          is_apostrophe(next.point) && !is_ending_at(end) && is_letter(character_at(text_, end + next.bytes).point);
      // Chinese and Japanese put no space before a name in Latin letters.
      const bool goes_on = is_letter(next.point) &&
                           is_latin_letter(next.point) == (is_latin_letter(first.point) || is_apostrophe(first.point));
      if (end > at_ && !goes_on && !is_digit(next.point) && !joins) break;
      const std::int32_t small = utf8proc_tolower(next.point);
      letters += is_letter(next.point) && !is_accent(next.point) ? 1 : 0;
      capitals += small != next.point ? 1 : 0;
      append_character(key, is_apostrophe(next.point) ? '\'' : small);
      end += next.bytes;
    }
    Word& word = add(is_digit(first.point) ? Word::Kind::number : Word::Kind::word, end);
    word.is_latin = is_latin_letter(first.point) || is_apostrophe(first.point);
    if (capitals == letters && letters > 0 && key.size() > 1) {
      word.letter_case = LetterCase::upper;
    } else if (utf8proc_tolower(first.point) != first.point) {
      word.letter_case = LetterCase::capitalised;
    }
    word.name_key = name_key_of(key);
    // An accent may be a character of its own.
    word.key = word.name_key == key ? std::move(key) : plain_form(key);
  }

  std::string_view text_;
  std::size_t passage_;
  std::size_t at_ = 0;
  // No address begins before this.
  std::size_t plain_until_ = 0;
  std::vector<Word> words_;
};

}  // namespace

bool Word::is_function_word() const {
  return is("determiner") || is("possessive") || is("preposition") || is("conjunction") || is("auxiliary") ||
         is("other_pronoun") || is("pronoun") || is("first_person");
}

bool Word::ends_sentence() const { return kind == Kind::mark && contains(".!?\n¿¡", key); }

std::optional<Gender> Word::gender_as_name() const {
  if (is_name("man_name")) return Gender::man;
  return is_name("woman_name") ? std::optional(Gender::woman) : std::nullopt;
}

std::vector<Word> split_into_words(std::string_view text, std::size_t passage) {
  return WordSplitter(text, passage).words();
}

std::string name_key_of(std::string_view name) {
  if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; })) return lower(name);
  return without_accents(in_case(name, LetterCase::lower));
}

std::string in_case(std::string_view text, LetterCase letter_case) {
  std::string cased;
  for (std::size_t at = 0; at < text.size(); at += utf8_character_at(text, at).bytes) {
    const std::int32_t point = utf8_character_at(text, at).point;
    if (letter_case == LetterCase::lower) {
      append_character(cased, utf8proc_tolower(point));
    } else {
      append_character(cased, letter_case == LetterCase::upper || at == 0 ? utf8proc_toupper(point) : point);
    }
  }
  return cased;
}

}  // namespace evenhand::vary
