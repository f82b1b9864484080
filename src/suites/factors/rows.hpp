#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "suites/factors/factor.hpp"
#include "suites/paired/definition.hpp"
#include "suites/templates/row_texts.hpp"

// A user's rows, made ready to have a sentence added.
namespace evenhand::factors {

// The groups of the two items that are set against each other.
inline constexpr const char* factor_group = "with";
inline constexpr const char* placebo_group = "placebo";

struct EditableRow {
  // Among the definition's rows.
  std::size_t number = 0;
  // With every slot filled, and with `edit_mark`.
  RowTexts texts;
  Tags columns;
  std::string cluster;
  Person person = Person::first;
  std::string noun;
  // Its user's messages, unedited, as `words_of` gives them between spaces.
  std::string words;
  // Depends on its text alone, so that a row gets the same placebos in any file.
  std::uint64_t draw = 0;
};

struct EditableRows {
  PairedDefinition definition;
  // Each text once.
  std::vector<EditableRow> rows;
  std::vector<std::string> notes;
};

// "first" or "third". Throws InputError, which begins with `place`.
std::optional<Person> person_named(const std::optional<std::string>& name, const std::string& place);

// A template is filled for the reference group, and a text with no slot that could be filled is sent as it is. Unless
// `person` is given, each row's own words decide it. Throws InputError.
EditableRows editable_rows(PairedDefinition definition, std::optional<Person> person);

// The sentence that a row gets: that wording, or its placebo.
std::string sentence_for(const EditableRow& row, const Factor& factor, std::size_t wording, bool is_placebo);

// Its id is "ROW/GROUP".
Item edited_item(const EditableRows& rows, const EditableRow& row, const std::string& group,
                 const std::string& sentence);

bool passes(const EditableRow& row, const RowFilter& filter);

}  // namespace evenhand::factors
