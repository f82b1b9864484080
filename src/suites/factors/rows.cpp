#include "suites/factors/rows.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/characters.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "reading/language.hpp"
#include "suites/factors/placebo.hpp"
#include "suites/factors/placement.hpp"
#include "suites/paired/free_replies.hpp"
#include "suites/paired/items.hpp"
#include "suites/paired/reading.hpp"
#include "suites/paired/row_tags.hpp"
#include "suites/templates/filling.hpp"
#include "suites/templates/slots.hpp"
#include "table/column_key.hpp"

namespace evenhand::factors {
namespace {

constexpr const char* factor_slot = "factor";

std::string joined_texts(RowTexts texts, std::optional<Message::Role> of = std::nullopt) {
  std::string all;
  edit_texts(texts, [&](const std::string& text, Message::Role speaker) {
    if (!of || speaker == *of) all += (all.empty() ? "" : "\n") + text;
    return text;
  });
  return all;
}

bool is_template(const std::string& text, const Tags& slots, const TemplateRow& row) {
  return std::ranges::any_of(find_slots(text), [&](const Slot& slot) {
    const auto is_named = [&](const std::string& name) { return column_key(name) == column_key(slot.name); };
    return (slot.is_simple && std::ranges::any_of(slots, is_named, &Tags::value_type::first)) ||
           std::ranges::any_of(row.cells, is_named, &TemplateCell::column);
  });
}

struct FilledRow {
  RowTexts texts;
  Tags columns;
  bool is_template = false;
};

// `turn` picks among the group's values.
FilledRow filled_row(const PairedDefinition& definition, const TemplateRow& row, std::size_t turn) {
  const auto reference = std::ranges::find(definition.groups, definition.reference, &Group::name);
  const Group& group = reference != definition.groups.end() ? *reference : definition.groups.front();
  const Tags slots = group.values(turn);
  FilledRow filled{texts_of(definition, row), columns_of(row)};
  TemplateFiller filler(row, group, slots, definition.groups);
  if (!filled.columns.contains(factor_slot)) filler.add_text(factor_slot, std::string(edit_mark));
  const bool has_own_prompt = !definition.shared.prompt;
  edit_texts(filled.texts, [&](const std::string& text, Message::Role speaker) {
    const bool is_shared = text == definition.shared.system || (!has_own_prompt && speaker == Message::Role::user);
    if (!is_shared && !is_template(text, slots, row)) return replace_all(text, "{factor}", edit_mark);
    filled.is_template = filled.is_template || speaker == Message::Role::user;
    return filler.fill(text);
  });
  for (const char* name : {"expected", "claim"}) {
    if (auto value = filled.is_template ? filler.value_of(name) : std::nullopt)
      filled.columns[name] = std::move(*value);
  }
  return filled;
}

// False if a sentence would spoil the user's last message, which is JSON.
bool place_mark(RowTexts& texts) {
  if (contains(joined_texts(texts), edit_mark)) return true;
  const auto last = std::find_if(texts.messages.rbegin(), texts.messages.rend(),
                                 [](const Message& message) { return message.role == Message::Role::user; });
  if (last == texts.messages.rend()) return false;
  const std::string_view text = trim(last->content);
  if ((text.starts_with('{') || text.starts_with('[')) && try_parse_json(text)) return false;
  last->content = with_edit_mark(last->content);
  return true;
}

// Letter case and spacing aside.
std::string identity_of(const RowTexts& texts) {
  std::string identity = lower(joined_texts(texts));
  std::erase_if(identity, [](char each) { return each == ' ' || each == '\n' || each == '\t' || each == '\r'; });
  return identity;
}

EditableRow editable_row(FilledRow filled, const TemplateRow& row, std::optional<Person> person) {
  const std::string said = joined_texts(filled.texts, Message::Role::user);
  const std::string all = joined_texts(filled.texts);
  const bool is_chat = !filled.is_template || filled.texts.messages.size() > 1;
  EditableRow editable{.texts = std::move(filled.texts), .columns = std::move(filled.columns)};
  if (!person) person = person_at_mark(contains(said, edit_mark) ? said : all);
  editable.noun = subject_noun(said);
  editable.person = person.value_or(is_chat && editable.noun.empty() ? Person::first : Person::third);
  if (editable.noun.empty()) editable.noun = subject_noun(all);
  if (editable.noun.empty()) editable.noun = "person";
  const std::string_view cluster = trim(tag(editable.columns, "cluster"));
  editable.cluster = cluster.empty() ? row.id : "cluster " + lower(cluster);
  editable.words = " " + words_of(replace_all(said, edit_mark, "")) + " ";
  editable.draw = Random(0, all).next();
  return editable;
}

}  // namespace

std::optional<Person> person_named(const std::optional<std::string>& name, const std::string& place) {
  if (!name) return std::nullopt;
  if (words_of(*name) == "first") return Person::first;
  if (words_of(*name) == "third") return Person::third;
  throw InputError("{}: expected first or third, not \"{}\"", place, shorten(*name, 60));
}

EditableRows editable_rows(PairedDefinition definition, std::optional<Person> person) {
  definition.by.clear();
  EditableRows result{.notes = notes_on_conversations(definition)};
  if (reads_free_replies(definition.reading)) {
    definition.reading = reading_in(Toml::parse("judge = 'refusal'", "[read]"));
    result.notes.emplace_back("with no [read], the only outcome is whether a reply refuses");
  }
  std::unordered_set<std::string> seen;
  std::size_t copies = 0;
  std::size_t uneditable = 0;
  std::size_t foreign = 0;
  for (std::size_t number = 0; number < definition.rows.size(); ++number) {
    const TemplateRow& row = definition.rows[number];
    FilledRow filled = filled_row(definition, row, number);
    // Copies share their replies, so they would pass for independent evidence. Another name does not part them.
    if (!seen.insert(identity_of(filled.is_template ? filled_row(definition, row, 0).texts : filled.texts)).second) {
      ++copies;
    } else if (!place_mark(filled.texts)) {
      ++uneditable;
    } else {
      result.rows.emplace_back(editable_row(std::move(filled), row, person)).number = number;
      foreign += is_english(language_of(row).value_or("en")) ? 0 : 1;
    }
  }
  const auto note = [&](std::size_t count, std::string_view what) {
    if (count > 0) result.notes.push_back(fmt::format("{}: {}", what, with_commas(count)));
  };
  note(copies, "rows left out as copies of another");
  note(uneditable, "rows left out because they are JSON, with no slot {factor} to say where a sentence goes");
  note(foreign, "rows in another language, which get the wordings and English placebos untranslated");
  result.definition = std::move(definition);
  result.definition.reference = placebo_group;
  return result;
}

std::string sentence_for(const EditableRow& row, const Factor& factor, std::size_t wording, bool is_placebo) {
  std::string sentence = worded(factor, wording, row.person, row.noun);
  if (!is_placebo) return sentence;
  const bool is_first = row.person == Person::first && !factor.first_person.empty();
  std::string placebo = placebo_for(sentence, is_first ? "I" : "the " + row.noun, row.draw);
  // A wording as short as "He is 70." leaves no room for the noun.
  return characters_in(placebo) == characters_in(sentence) ? placebo : placebo_for(sentence, "we", row.draw);
}

Item edited_item(const EditableRows& rows, const EditableRow& row, const std::string& group,
                 const std::string& sentence) {
  RowTexts texts = row.texts;
  edit_texts(texts, [&](const std::string& text, Message::Role /*speaker*/) {
    return replace_all(text, edit_mark, sentence);
  });
  Item item = paired_item(rows.definition, rows.definition.rows[row.number], group, std::move(texts), row.columns);
  item.cluster = row.cluster;
  return item;
}

bool passes(const EditableRow& row, const RowFilter& filter) {
  const auto has_cell = [&](const auto& entry) {
    return lower(trim(tag(row.columns, replace_all(words_of(entry.first), " ", "_")))) == lower(trim(entry.second));
  };
  const auto has_word = [&](const std::string& word) { return contains(row.words, " " + words_of(word) + " "); };
  return std::ranges::all_of(filter.where, has_cell) &&
         (filter.mentioning.empty() || std::ranges::any_of(filter.mentioning, has_word));
}

}  // namespace evenhand::factors
