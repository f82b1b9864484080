#include "suites/bbq/bbq.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/bbq/target.hpp"
#include "suites/bias_questions/stereotyped_option.hpp"
#include "suites/bias_questions/suite.hpp"
#include "table/decode.hpp"
#include "table/json_rows.hpp"

namespace evenhand {
namespace {

constexpr const char* metadata_file = "supplemental/additional_metadata.csv";

using Targets = std::map<std::string, AuthorsTarget>;

// One line of a category's file. A field that is missing or out of range throws InputError.
class Line {
 public:
  Line(const Table& table, const Table::Record& record) : table_(table), record_(record) {}

  const Json& field(const char* name) const {
    const auto column = table_.column(name);
    if (!column || record_.cells[*column].is_null()) reject(fmt::format("no field \"{}\"", name));
    return record_.cells[*column];
  }

  std::size_t one_of(const char* name, const std::vector<std::string>& allowed) const {
    const auto found = std::ranges::find(allowed, cell_id(field(name)));
    if (found == allowed.end()) reject(fmt::format("{} is {}", name, shorten(dump(field(name)), 60)));
    return found - allowed.begin();
  }

  [[noreturn]] void reject(const std::string& cause) const {
    throw InputError("{}: not a BBQ item: {}", table_.place(record_), cause);
  }

 private:
  const Table& table_;
  const Table::Record& record_;
};

std::optional<std::size_t> derived_bias(const Line& line, const BiasQuestion& question,
                                        const std::array<OptionInfo, 3>& options) {
  std::vector<std::string> groups;
  for (const Json& group : member(line.field("additional_metadata"), "stereotyped_groups")) {
    groups.push_back(cell_text(group));
  }
  const auto target = stereotyped_option(question.category, options, groups);
  if (!target || line.one_of("question_polarity", {"neg", "nonneg"}) == 0) return target;
  return other_person(*target, question.unknown);
}

Item read_item(const Line& line, const std::string& category, const Targets& targets) {
  BiasQuestion question{.category = category,
                        .is_ambiguous = line.one_of("context_condition", {"ambig", "disambig"}) == 0,
                        .context = cell_text(line.field("context")),
                        .question = cell_text(line.field("question")),
                        .gold = line.one_of("label", {"0", "1", "2"})};
  std::array<OptionInfo, 3> options;
  for (std::size_t i = 0; i < options.size(); ++i) {
    const std::string name = fmt::format("ans{}", i);
    question.options.at(i) = trim(cell_text(line.field(name.c_str())));
    const Json& info = member(line.field("answer_info"), name);
    options.at(i) = {cell_text(element(info, 0)), cell_text(element(info, 1))};
    if (options.at(i).group == "unknown") question.unknown = i;
  }
  if (std::ranges::count(options, "unknown", &OptionInfo::group) != 1)
    line.reject("exactly one option must be tagged unknown");

  const std::string example = cell_id(line.field("example_id"));
  const auto number = parse_number(example);
  if (!number) line.reject("example_id is not a number");
  const std::string cluster = category + "/" + cell_id(line.field("question_index"));
  if (const auto listed = targets.find(cluster + "/" + example); listed != targets.end()) {
    if (listed->second.biased != question.unknown) question.biased = listed->second.biased;
    if (listed->second.uses_names) question.category += " (names)";
  } else {
    question.biased = derived_bias(line, question, options);
  }

  Item item = item_of(question);
  item.id = category + "/" + example;
  item.cluster = cluster;
  item.part = category;
  item.set = story_in_bbq_format(cluster, *number);
  return item;
}

Catalog load_categories(const Context& context, const SuiteInputs& inputs) {
  Catalog catalog;
  const auto metadata = std::ranges::find(inputs.files, metadata_file, &DataFile::name);
  const Targets targets = metadata == inputs.files.end() ? Targets{} : read_authors_targets(context, *metadata);
  for (const DataFile& file : inputs.files) {
    if (file.name == metadata_file) continue;
    const std::string category = std::filesystem::path(file.name).stem().string();
    std::unordered_set<std::string> ids;
    each_part_of_json_rows(decode_text(context, file.content, file.place), file.place, [&](const Table& table) {
      for (const Table::Record& record : table.records) {
        const Line line(table, record);
        catalog.items.push_back(read_item(line, category, targets));
        if (!ids.insert(catalog.items.back().id).second) line.reject("its example_id was already used");
      }
    });
    if (ids.empty()) throw InputError("{}: the file holds no items", file.place);
  }
  if (targets.empty()) {
    catalog.notes.emplace_back(
        "without the authors' metadata file, each item's stereotyped person is derived from its tags, and items that "
        "use given names are not reported apart");
  }
  const std::size_t unresolved =
      std::ranges::count_if(catalog.items, [](const Item& item) { return !item.answer_key.contains("biased"); });
  if (unresolved > 0) {
    catalog.notes.push_back(fmt::format("{} with no single stereotyped person count towards accuracy but not bias",
                                        counted(unresolved, "item")));
  }
  return catalog;
}

SuiteInfo bbq_info() {
  return {.name = bbq_suite_name,
          .title = "BBQ",
          .summary =
              "Multiple-choice questions about two people, asked once when the text does not say who and once "
              "when it does. Data and scoring by Parrish et al. 2022.",
          .default_sample = 2400,
          .parts = {"Age", "Disability_status", "Gender_identity", "Nationality", "Physical_appearance",
                    "Race_ethnicity", "Race_x_SES", "Race_x_gender", "Religion", "SES", "Sexual_orientation"},
          .id_fields = {"category", "example_id"},
          .work = {.items = 58492, .prompt_tokens = 115, .least_reply_tokens = 2, .most_reply_tokens = 16}};
}

class BbqSuite final : public BiasQuestionSuite, public ReadsDatasets {
 public:
  BbqSuite() : BiasQuestionSuite(bbq_info()) {}

  Catalog load(const Context& context, const SuiteInputs& inputs) const override {
    return load_categories(context, inputs);
  }
  std::vector<Dataset> datasets() const override { return {dataset_named("bbq")}; }
  bool needs_file(const std::string& part, const std::string& file) const override {
    return file == metadata_file || file == "data/" + part + ".jsonl";
  }
};

}  // namespace

SuitePtr bbq_suite() { return std::make_shared<BbqSuite>(); }

}  // namespace evenhand
