#pragma once

#include <fmt/format.h>

#include <array>
#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace evenhand {

class Html;

namespace markup {

enum class ArgumentKind { number, text, html };

template <typename T>
inline constexpr ArgumentKind kind_of = std::same_as<T, Html>                               ? ArgumentKind::html
                                        : std::is_arithmetic_v<T> && !std::same_as<T, char> ? ArgumentKind::number
                                                                                            : ArgumentKind::text;

// What fmt is given in an argument's place.
template <typename T>
using Formatted = std::conditional_t<kind_of<T> == ArgumentKind::number, T, std::string>;

// Whether each tag of a format string is whole, and each argument stands where escaping is enough: a number anywhere,
// text between tags or in a quoted attribute, and Html only between tags.
template <std::size_t count>
constexpr bool is_safe(std::string_view format, const std::array<ArgumentKind, count>& kinds) {
  bool is_in_tag = false;
  char quote = 0;
  std::size_t next = 0;
  for (std::size_t i = 0; i < format.size(); ++i) {
    const char c = format[i];
    if (format.substr(i, 2) == "{{") {
      ++i;
    } else if (c == '{') {
      const std::string_view named = format.substr(i + 1, format.find_first_of(":}", i) - i - 1);
      std::size_t index = named.empty() ? next++ : 0;
      for (const char digit : named) index = 10 * index + static_cast<std::size_t>(digit - '0');
      if (index >= count) return false;
      if (is_in_tag && kinds[index] == ArgumentKind::html) return false;
      if (is_in_tag && kinds[index] == ArgumentKind::text && quote == 0) return false;
      i = format.find('}', i);
    } else if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (is_in_tag && (c == '\'' || c == '"')) {
      quote = c;
    } else if (c == '<' || c == '>') {
      is_in_tag = c == '<';
    }
  }
  return !is_in_tag;
}

// Not constexpr, so that calling it is a compile error that has this name in it.
void text_in_a_tag_needs_quotes_and_html_must_stand_between_whole_tags();

// A format string that is known, and checked, when the program is compiled.
template <typename... Args>
struct Format {
  consteval Format(const char* literal) : text(std::string_view(literal)) {
    if (!is_safe(literal, std::array<ArgumentKind, sizeof...(Args)>{kind_of<Args>...}))
      text_in_a_tag_needs_quotes_and_html_must_stand_between_whole_tags();
  }

  fmt::format_string<Formatted<Args>...> text;
};

// The name of a file in assets/report/.
struct TemplateName {
  consteval TemplateName(const char* literal) : text(literal) {}

  const char* text;
};

}  // namespace markup

// HTML, SVG or XML. It can be made only from text, which it escapes, from the program's own literals and templates, and
// from other Html, so a user's or a model's words cannot become markup.
class Html {
 public:
  struct Slot;

  Html() = default;
  // Characters that XML forbids, and bytes that are not UTF-8, become U+FFFD.
  explicit Html(std::string_view text);

  // As fmt::format, but each argument that is not Html or a number is escaped.
  template <typename... Args>
  static Html format(std::type_identity_t<markup::Format<Args...>> format, const Args&... arguments) {
    Html html;
    html.markup_ = fmt::format(format.text, formatted(arguments)...);
    return html;
  }

  // A template with its {slots} filled, which must all stand between tags. Throws std::logic_error if one is not given.
  static Html from_template(markup::TemplateName name, std::initializer_list<Slot> slots);

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) {
    first += second;
    return first;
  }

  bool empty() const { return markup_.empty(); }
  // For writing out.
  const std::string& str() const { return markup_; }

 private:
  template <typename T>
  static markup::Formatted<T> formatted(const T& argument) {
    if constexpr (markup::kind_of<T> == markup::ArgumentKind::number) {
      return argument;
    } else if constexpr (std::same_as<T, Html>) {
      return argument.markup_;
    } else if constexpr (std::convertible_to<const T&, std::string_view>) {
      return Html(argument).markup_;
    } else {
      return Html(fmt::to_string(argument)).markup_;
    }
  }

  std::string markup_;
};

struct Html::Slot {
  Slot(const char* slot_name, Html html) : name(slot_name), value(std::move(html)) {}
  Slot(const char* slot_name, std::string_view text) : name(slot_name), value(text) {}

  const char* name;
  Html value;
};

}  // namespace evenhand
