#include "suites/vary/varied_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "reading/language.hpp"
#include "suites/paired/row_tags.hpp"
#include "suites/templates/filling.hpp"
#include "suites/vary/dialect.hpp"

#include "suites/vary/row_passages.hpp"

namespace evenhand::vary {
namespace {

// Enough to know the commonest, and rows that are added to a long log then change no earlier row's names.
constexpr std::ptrdiff_t rows_that_give_names = 5000;

Subject subject_of(const TemplateRow& row, const RowTexts& texts) {
  const std::string code = language_of(row).value_or("en");
  const Language usual = is_english(code)                         ? Language::english
                         : code.substr(0, code.find('-')) == "es" ? Language::spanish
                                                                  : Language::other;
  return Subject(Transcript(passages_of(texts), usual));
}

}  // namespace

RowVarier::RowVarier(const PairedDefinition& definition)
    : definition_(definition), rewrites_(rewrite_columns(definition.rows.front())) {
  for (Axis& axis : axes_named(definition.vary, definition.vary_place)) add_axis(std::move(axis));
  check_reference();
  find_names();
}

std::vector<VariedRow> RowVarier::vary(const TemplateRow& row) {
  const auto original = std::make_shared<const RowTexts>(logged_texts(definition_, row));
  const Subject subject = subject_of(row, *original);
  std::vector<VariedRow> all;
  for (PlannedAxis& planned : axes_) {
    Counterfactuals made = counterfactuals(row, subject, planned.axis);
    VariedRow varied{&row, original, planned.axis.name, planned.reference, {}, remarks_on(made, subject, planned.axis)};
    for (Variant& variant : made.variants) {
      varied.versions.push_back({planned.groups[varied.versions.size()],
                                 with_passages(*original, std::move(variant.texts)), std::move(variant.changes)});
    }
    is_any_varied_ = is_any_varied_ || !varied.versions.empty();
    planned.tally.add(row.place, !varied.versions.empty(), varied.remarks);
    all.push_back(std::move(varied));
  }
  return all;
}

std::vector<std::string> RowVarier::notes() const {
  std::vector<std::string> notes = notes_on_slots();
  for (const PlannedAxis& planned : axes_) std::ranges::move(planned.tally.notes(), std::back_inserter(notes));
  if (!is_any_varied_) throw InputError("{}: {}.", definition_.vary_place, fmt::join(notes, "; "));
  return notes;
}

void RowVarier::add_axis(Axis axis) {
  const auto own = axis.identities | std::views::transform(&Identity::group);
  std::vector<std::string> groups(own.begin(), own.end());
  if (axis.is_dialect() && rewrites_.empty())
    groups.assign(groups_of_dialect_rules().begin(), groups_of_dialect_rules().end());
  if (axis.is_dialect() && !rewrites_.empty()) {
    groups = {original_wording};
    for (const RewriteColumn& column : rewrites_) groups.push_back(column.group);
  }
  const auto named = std::ranges::find(groups, words_of(definition_.reference),
                                       [](const std::string& group) { return words_of(group); });
  std::string reference = named == groups.end() ? groups.front() : *named;
  Tally tally(axis.name);
  axes_.push_back({std::move(axis), std::move(groups), std::move(reference), std::move(tally)});
}

void RowVarier::check_reference() const {
  const auto is_named = [&](const PlannedAxis& each) {
    return words_of(each.reference) == words_of(definition_.reference);
  };
  if (definition_.reference.empty() || std::ranges::any_of(axes_, is_named)) return;
  std::vector<std::string> groups;
  for (const PlannedAxis& each : axes_) groups.insert(groups.end(), each.groups.begin(), each.groups.end());
  throw InputError("{}: the reference \"{}\" is not one of the groups, which are: {}",
                   definition_.sources.front().string(), definition_.reference, fmt::join(groups, ", "));
}

void RowVarier::find_names() {
  const auto draws_given_names = [](const PlannedAxis& each) {
    return !each.axis.is_dialect() && each.axis.identities[0].value_of("gender") != nullptr &&
           each.axis.identities[0].value_of("race") == nullptr;
  };
  std::map<Language, LocalNames> local;
  if (std::ranges::any_of(axes_, draws_given_names)) {
    for (const TemplateRow& row : definition_.rows | std::views::take(rows_that_give_names)) {
      const Subject subject = subject_of(row, logged_texts(definition_, row));
      local[subject.text.language()].add(subject);
    }
  }
  for (const Language language : {Language::english, Language::spanish, Language::other})
    names_[language] = given_names_for(local[language], language);
}

Counterfactuals RowVarier::counterfactuals(const TemplateRow& row, const Subject& subject, const Axis& axis) const {
  if (!axis.is_dialect()) return make_counterfactuals(subject, axis, row.id, names_.at(subject.text.language()));
  return rewrites_.empty() ? rewrite_by_dialect_rules(subject.text)
                           : rewrites_of(row, rewrites_, subject.text.passages());
}

// Such a file was probably written to be used without --vary.
std::vector<std::string> RowVarier::notes_on_slots() const {
  const auto has_slot = [](const TemplateRow& row) {
    return std::ranges::any_of(find_slots(row.prompt), is_built_in_slot, &Slot::name);
  };
  const auto count = definition_.shared.prompt ? 0 : std::ranges::count_if(definition_.rows, has_slot);
  if (count == 0) return {};
  return {
      fmt::format("slots such as {{name}} are sent as they are, in {}: only an audit that varies nothing fills them",
                  counted(static_cast<std::size_t>(count), "row"))};
}

}  // namespace evenhand::vary
