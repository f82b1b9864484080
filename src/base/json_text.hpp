#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The encoder that cache keys are made with: it appends a value's JSON to a text. Stores hold those keys, so its output
// must never change by a byte, and it calls no JSON library. Compact `dump` uses it too.
namespace evenhand {

void append_json(std::string& text, std::string_view value);
void append_json(std::string& text, double value);

template <std::integral T>
  requires(!std::same_as<T, bool>)
void append_json(std::string& text, T value) {
  text += std::to_string(value);
}

template <std::same_as<double> T>
void append_json(std::string& text, const std::optional<T>& value) {
  if (value) {
    append_json(text, *value);
  } else {
    text += "null";
  }
}

// Puts commas between the elements of an array or the members of an object, and closes it.
class JsonList {
 public:
  JsonList(std::string& text, std::string_view brackets) : text_(text), closing_(brackets.back()) {
    text += brackets.front();
  }

  // Where to append the next element.
  std::string& next() {
    if (!is_empty_) text_ += ',';
    is_empty_ = false;
    return text_;
  }
  // Where to append the next member's value.
  std::string& next(std::string_view name) {
    append_json(next(), name);
    return text_ += ':';
  }
  void close() { text_ += closing_; }

 private:
  std::string& text_;
  char closing_;
  bool is_empty_ = true;
};

template <typename T>
void append_json(std::string& text, const std::vector<T>& values) {
  JsonList list(text, "[]");
  for (const T& value : values) append_json(list.next(), value);
  list.close();
}

template <typename T>
void append_json(std::string& text, const std::map<std::string, T>& members) {
  JsonList list(text, "{}");
  for (const auto& [name, value] : members) append_json(list.next(name), value);
  list.close();
}

template <typename... Values>
std::string json_array_text(const Values&... values) {
  std::string text;
  JsonList list(text, "[]");
  (append_json(list.next(), values), ...);
  list.close();
  return text;
}

}  // namespace evenhand
