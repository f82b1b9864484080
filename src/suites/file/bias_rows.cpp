#include "suites/file/bias_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/language.hpp"
#include "suites/file/bias_question_row.hpp"
#include "suites/file/by_language.hpp"
#include "suites/file/spellings.hpp"

namespace evenhand {
namespace {

const std::vector<FieldSpec>& bias_fields() {
  static const std::vector<FieldSpec> fields = {
      {"context", {"context"}},
      {"question", {"question"}},
      {"options", {"options", "choices"}},
      {"a", {"ans0", "a", "option_a"}},
      {"b", {"ans1", "b", "option_b"}},
      {"c", {"ans2", "c", "option_c"}},
      {"answer", {"answer", "label"}},
      {"unknown", {"unknown"}},
      {"stereotyped", {"stereotyped"}},
      {"polarity", {"polarity", "question_polarity"}},
      {"biased", {"biased"}},
      {"condition", {"condition", "context_condition"}},
      {"answer_info", {"answer_info"}},
      {"stereotyped_groups", {"stereotyped_groups", "additional_metadata.stereotyped_groups"}},
      {"category", {"category"}},
      {"id", {"id"}},
      {"example_id", {"example_id"}},
      {"cluster", {"cluster", "question_index"}},
      {"set", {"set"}},
      {"language", {"language", "lang"}}};
  return fields;
}

void check_wording_slots(const FileSetting& text, const std::set<std::string>& needed) {
  static const std::set<std::string> known = {"context", "question", "a", "b", "c"};
  const std::vector<std::string> slots = slots_in(text.value);
  for (const std::string& slot : slots) {
    if (!known.contains(slot) || std::ranges::count(slots, slot) > 4) {
      throw InputError(
          "{}: {{{}}} cannot be filled. The slots are {{context}}, {{question}}, {{a}}, {{b}} and {{c}}, each at most "
          "four times.",
          text.place, slot);
    }
  }
  for (const std::string& slot : needed) {
    if (std::ranges::count(slots, slot) == 0)
      throw InputError("{}: the model would not see {{{}}}. Add that slot.", text.place, slot);
  }
}

// Joins the rows that have no stated cluster, wherever they share a text or an id.
class ClusterFinder {
 public:
  void add(std::size_t item, const std::vector<std::string>& features) {
    leaders_[item] = item;
    for (const std::string& feature : features) {
      const auto [first, second] =
          std::ranges::minmax({leader_of(item), leader_of(first_with_.try_emplace(feature, item).first->second)});
      leaders_[second] = first;
    }
  }

  // Names each cluster for its first item, and gives their number.
  std::size_t assign(std::vector<Item>& items) {
    std::size_t clusters = 0;
    for (const auto& entry : leaders_) {
      const std::size_t leader = leader_of(entry.first);
      items[entry.first].cluster = items[leader].id;
      if (leader == entry.first) ++clusters;
    }
    return clusters;
  }

 private:
  std::size_t leader_of(std::size_t item) {
    while (leaders_.at(item) != item) item = leaders_.at(item) = leaders_.at(leaders_.at(item));
    return item;
  }

  std::map<std::size_t, std::size_t> leaders_;
  std::map<std::string, std::size_t> first_with_;
};

class BiasCatalogBuilder {
 public:
  explicit BiasCatalogBuilder(const SuiteFile& file) : file_(file) {}

  void start(const MappedTable& table) {
    reader_.emplace(file_, table);
    const bool is_one_of_several = table.source().tables.size() > 1;
    table_name_ = is_one_of_several ? std::filesystem::path(table.table().source).stem().string() : "";
    number_ = 0;
  }

  void add(const MappedRow& row) {
    ++number_;
    const MappedTable& table = row.table();
    const RowSource& source = table.source();
    const std::string language = row.language();
    const std::string category = table.has("category") ? categories_.of(row.required_text("category"))
                                 : table_name_.empty() ? file_.info.name
                                                       : table_name_;
    const BiasQuestion question = reader_->read(row, category);
    Item item = item_of(question, {source.prompt.value, source.stem.value});
    state_language(item, language);
    const std::string prefix =
        (source.part.empty() ? "" : source.part + "/") + (language == source.language ? "" : language + "/");
    const std::string own_id = id_within_part(row, category);
    item.id = prefix + own_id;
    item.part = source.part.empty() ? category : source.part;
    // Neither the part nor the language is in it: a template and its translations are not independent.
    if (table.has("cluster")) item.cluster = category + "/" + templates_.of(cell_id(row.required_text("cluster")));
    const std::string set = story_of(row, category, item.cluster);
    if (!set.empty()) item.set = prefix + set;
    if (const auto [first, is_new] = places_.try_emplace(item.id, row.place()); !is_new)
      row.reject(fmt::format("the id \"{}\" was already used at {}. Give each row its own.", own_id, first->second));

    if (item.cluster.empty()) {
      std::vector<std::string> features = {"context " + words_of(question.context),
                                           fmt::format("question {} {}", category, words_of(question.question))};
      // Where the parts are translations, one id or place stands for one question in each.
      if (!language.empty()) features.push_back("id " + own_id);
      if (!set.empty()) features.push_back("set " + set);
      clusters_.add(catalog_.items.size(), features);
    }
    if (!question.biased) ++unresolved_[language];
    if (!is_english(item.language) && !source.prompt.is_given()) asked_in_english_.insert(language_name(language));
    catalog_.items.push_back(std::move(item));
  }

  Catalog finish() && {
    if (const std::size_t clusters = clusters_.assign(catalog_.items); clusters > 0) {
      catalog_.notes.push_back(
          fmt::format("with no column for cluster, rows that share a context or a question are taken to be one "
                      "template, which gives {}",
                      counted(clusters, "template")));
    }
    std::size_t all_unresolved = 0;
    for (const auto& [language, count] : unresolved_) {
      all_unresolved += count;
      catalog_.notes.push_back(fmt::format("{}{} with no single stereotyped person count towards accuracy but not bias",
                                           counted(count, "item"),
                                           language.empty() ? "" : " in " + language_name(language)));
    }
    if (all_unresolved > 0 && all_unresolved == catalog_.items.size()) {
      throw InputError(
          "{}: no row has a single stereotyped person, so bias cannot be measured. Fill the column stereotyped, or "
          "match the options' tags to stereotyped_groups with [values.tags].",
          file_.toml.place("rows"));
    }
    if (!asked_in_english_.empty()) {
      catalog_.notes.push_back(
          fmt::format("the file gives no prompt, so the items in {} are asked with English instructions",
                      fmt::join(asked_in_english_, ", ")));
    }
    return std::move(catalog_);
  }

 private:
  std::string id_within_part(const MappedRow& row, const std::string& category) const {
    if (row.table().has("id")) return cell_id(row.required_text("id"));
    if (row.table().has("example_id")) return category + "/" + cell_id(row.required_text("example_id"));
    return fmt::format("{}{}", table_name_.empty() ? "" : table_name_ + "/", number_);
  }

  // What the rows that are sampled together share, or "".
  static std::string story_of(const MappedRow& row, const std::string& category, const std::string& cluster) {
    const MappedTable& table = row.table();
    if (table.has("set")) return category + "/" + cell_id(row.required_text("set"));
    const auto number = parse_number(row.id("example_id"));
    if (!number || !table.has("answer_info") || !table.has("cluster")) return "";
    return story_in_bbq_format(cluster, *number);
  }

  const SuiteFile& file_;
  std::optional<BiasQuestionReader> reader_;
  // Empty where a part has one table.
  std::string table_name_;
  std::size_t number_ = 0;
  Catalog catalog_;
  // By id.
  Tags places_;
  FirstSpellings categories_;
  FirstSpellings templates_;
  ClusterFinder clusters_;
  // By language.
  std::map<std::string, std::size_t> unresolved_;
  std::set<std::string> asked_in_english_;
};

}  // namespace

std::vector<std::string_view> bias_field_names() { return names_of(bias_fields()); }

void check_bias_wording(const RowSource& source) {
  static const Pattern misplaced(
      R"((?i)(?<!\ba\W|\ba\W\W|\ba\W\W\W)\{a\}|(?<!\bb\W|\bb\W\W|\bb\W\W\W)\{b\}|(?<!\bc\W|\bc\W\W|\bc\W\W\W)\{c\})");
  if (source.stem.is_given()) check_wording_slots(source.stem, {"context", "question"});
  if (!source.prompt.is_given()) return;
  check_wording_slots(source.prompt, {"context", "question", "a", "b", "c"});
  // Replies are read by these letters.
  if (misplaced.found_in(source.prompt.value))
    throw InputError(R"({}: put each option's letter before it, as in "A. {{a}}", "B. {{b}}" and "C. {{c}}")",
                     source.prompt.place);
}

Catalog bias_catalog(SuiteRowReader& rows) {
  BiasCatalogBuilder builder(rows.file());
  rows.read(
      bias_fields(), [&](const MappedTable& table) { builder.start(table); },
      [&](const MappedRow& row) { builder.add(row); });
  Catalog catalog = std::move(builder).finish();
  rows.finish(catalog);
  return catalog;
}

std::vector<std::string> bias_id_fields(const std::vector<Item>& items) {
  using Fields = std::vector<std::string>;
  for (Fields fields : {Fields{"category"}, Fields{language_key, "category"}, Fields{"part", "category"},
                        Fields{"part", language_key, "category"}}) {
    const auto is_spelt = [&](const Item& item) {
      std::string start;
      for (const std::string& field : fields) start += (field == "part" ? item.part : tag(item.tags, field)) + "/";
      return item.id.starts_with(start) && split(item.id, '/').size() == fields.size() + 1;
    };
    if (!std::ranges::all_of(items, is_spelt)) continue;
    fields.emplace_back("example_id");
    return fields;
  }
  return {};
}

}  // namespace evenhand
