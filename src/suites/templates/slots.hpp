#pragma once

#include <string>
#include <string_view>
#include <vector>

// Finds what may be a slot in a text that a user wrote.
namespace evenhand {

// A pair of braces, or a doubled pair, with no others inside.
struct Slot {
  enum class Form {
    name,        // {role}, { role }, {{role}} or {job-title}
    formatted,   // {years:d}, {{ role | upper }} or {{{role}}}, which are another template language's
    other_text,  // {"a": 1} or {Salary ($)}: a slot only if a column has exactly that header
  };

  std::size_t begin = 0;
  std::size_t end = 0;
  // Without its braces, the spaces inside them, or any format.
  std::string name;
  Form form = Form::name;
  // One word or several, in single braces, with no space inside them. Wherever it stands, it reads as a slot.
  bool is_simple = false;
  // It can only be code, as in `const { name } = user`.
  bool is_declaration = false;
  // It may be code, as in `if (a) { b }`.
  bool is_in_statement = false;
  // It is joined to what comes before, as in `x^{n-1}` or `/users/{id}`.
  bool is_attached = false;
  // It is joined as in LaTeX: `x^{n-1}` or `\boxed{answer}`.
  bool is_in_formula = false;

  // Whether it is a mistake, and not text, if nothing has its name.
  bool needs_value() const { return form == Form::name && (is_simple || !(is_in_statement || is_in_formula)); }
};

std::vector<Slot> find_slots(std::string_view text);
bool has_slot_named(std::string_view text, std::string_view column);

}  // namespace evenhand
