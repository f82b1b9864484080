#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "suites/groups.hpp"
#include "suites/templates/agreement.hpp"
#include "suites/templates/rows.hpp"
#include "suites/templates/slots.hpp"

namespace evenhand {

// Fills users' templates for one row and one group. A slot takes the group's value or the row's cell, and either may
// hold slots itself. Whatever looks like a slot and cannot be filled throws InputError, which names it.
class TemplateFiller {
 public:
  // `values` are the slots of `group`, which is one of `groups`.
  TemplateFiller(const TemplateRow& row, const Group& group, const Tags& values, const std::vector<Group>& groups);

  std::string fill(std::string_view text);
  // What {name} would be filled with, if anything has that name.
  std::optional<std::string> value_of(const std::string& name);
  // Gives {name} a text that is not read for slots.
  void add_text(const std::string& name, std::string text);

 private:
  struct Source {
    std::string name;
    std::string_view text;
    // Null for a group's slot.
    const TemplateCell* cell = nullptr;
    bool is_being_filled = false;
    std::optional<FilledText> filled;
  };

  // `holder` is the source whose text this is, or null for a template.
  FilledText fill_text(std::string_view text, const Source* holder);
  const FilledText& filled(Source& source);
  Source* source_for(const Slot& slot, std::string_view written, const Source* holder);
  Source* source_named(const std::string& name);
  bool is_slot_of_any_group(const std::string& name) const;

  const TemplateRow& row_;
  const Group& group_;
  const std::vector<Group>& groups_;
  // By `column_key`.
  std::multimap<std::string, Source> sources_;
  std::size_t depth_ = 0;
};

// Where an item's answer key holds its system prompt, if it has one of its own.
inline constexpr const char* system_key = "system";

// Whether the built-in groups have a slot of that name.
bool is_built_in_slot(const std::string& name);

// A note on each column that is left unused because the groups have a slot of its name.
std::vector<std::string> notes_on_hidden_columns(const TemplateRow& row, const Group& group);

}  // namespace evenhand
