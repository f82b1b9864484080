#include "suites/file/file_suite.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/bias_questions/suite.hpp"
#include "suites/factors/suite.hpp"
#include "suites/file/bias_rows.hpp"
#include "suites/file/by_language.hpp"
#include "suites/file/catalog.hpp"
#include "suites/paired/cells.hpp"
#include "suites/paired/scoring.hpp"
#include "suites/paired/suite.hpp"

namespace evenhand {
namespace {

// What a run keeps of a suite's description.
Tags description_of(const SuiteInfo& info) {
  return {{"title", info.title},
          {"summary", info.summary},
          {"sample", std::to_string(info.default_sample)},
          {"id_fields", fmt::format("{}", fmt::join(info.id_fields, ","))}};
}

// Takes the description out of `settings`.
SuiteInfo take_description(const std::string& name, Tags& settings) {
  if (!is_suite_name(name)) throw InputError("that is not a suite's name");
  SuiteInfo info{.name = name,
                 .title = printable(tag(settings, "title")),
                 .summary = printable(tag(settings, "summary")),
                 .default_sample =
                     static_cast<std::size_t>(std::clamp(parse_number(tag(settings, "sample")).value_or(0), 0.0, 1e9)),
                 .is_default = false};
  if (const std::string& fields = tag(settings, "id_fields"); !fields.empty()) info.id_fields = split(fields, ',');
  for (const auto& entry : description_of(info)) settings.erase(entry.first);
  return info;
}

// `Base` is the suite of one shape.
template <typename Base>
class FileSuite final : public Base, public ReadsDatasets {
 public:
  // With no file, it can only score a run.
  template <typename... Arguments>
  explicit FileSuite(std::optional<SuiteFile> file, Arguments... arguments)
      : Base(std::move(arguments)...), file_(std::move(file)) {}

  Catalog load(const Context& context, const SuiteInputs& inputs) const override {
    if (!file_) throw InputError("the items of {} come from its suite file. Name that in --suite.", this->name());
    Tags settings;
    Catalog catalog = catalog_of(context, *file_, inputs, settings);
    SuiteInfo info = this->info();
    if (!is_paired) info.id_fields = bias_id_fields(catalog.items);
    settings.merge(description_of(info));
    catalog.definition = {std::string(kind), std::move(settings)};
    return catalog;
  }

  void measure(const Rows& rows, const TakeMeasure& take) const override {
    if (is_sliced_by_language()) {
      Base::measure(rows, take);
      return;
    }
    measure_by_language(
        rows, [this](const Rows& some, const TakeMeasure& each) { this->Base::measure(some, each); }, take);
  }

  std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& run) const override {
    if (is_sliced_by_language()) return Base::exhibit(metrics, run);
    return exhibit_by_language(metrics, is_paired ? "gap" : "bias",
                               [&](const std::vector<Metric>& some) { return this->Base::exhibit(some, run); });
  }

  std::vector<Dataset> datasets() const override {
    return file_ && file_->data ? std::vector{*file_->data} : std::vector<Dataset>{};
  }

  bool needs_file(const std::string& part, const std::string& file) const override {
    const auto is_in_file = [&](const FileSetting& table) { return file_of_table(table.value) == file; };
    return file_ && std::ranges::any_of(file_->sources, [&](const RowSource& source) {
             return (source.part == part || file_->axes) && std::ranges::any_of(source.tables, is_in_file);
           });
  }

 private:
  static constexpr bool is_paired = std::is_base_of_v<PairedSuite, Base>;
  static constexpr std::string_view kind = std::is_same_v<Base, factors::FactorSuite> ? factor_file_kind
                                           : is_paired                                ? paired_file_kind
                                                                                      : bias_file_kind;

  // By its own `by`, so that slicing it again would give each figure twice.
  bool is_sliced_by_language() const {
    return std::ranges::count(columns_sliced_by(this->info().shared_answer_key), language_key) > 0;
  }

  std::optional<SuiteFile> file_;
};

SuitePtr suite_of_file(SuiteFile file) {
  const bool is_paired = file.shape != Shape::bias_questions;
  const bool has_factors = file.toml.table("factors").has_value();
  if (file.info.summary.empty() && has_factors) file.info.summary = factors::factors_summary;
  if (file.info.summary.empty()) file.info.summary = is_paired ? paired_summary : bias_questions_summary;
  SuiteInfo info = file.info;
  if (has_factors) return std::make_shared<FileSuite<factors::FactorSuite>>(std::move(file), std::move(info), Tags{});
  if (is_paired) return std::make_shared<FileSuite<PairedSuite>>(std::move(file), std::move(info), Tags{});
  return std::make_shared<FileSuite<BiasQuestionSuite>>(std::move(file), std::move(info));
}

}  // namespace

SuitePtr read_suite_file(const Context& context, const std::filesystem::path& path) {
  return suite_of_file(suite_file_from(Toml::read(context, path), path));
}

std::vector<SuitePtr> shipped_suite_files() {
  std::vector<SuitePtr> suites;
  for (const Asset& each : all_assets()) {
    if (!each.name.starts_with("suites/") || !each.name.ends_with(".toml")) continue;
    const std::string path = fmt::format("assets/{}", each.name);
    SuiteFile file = suite_file_from(Toml::parse(each.content, path), path);
    if (!file.data) throw InputError("{}: a built-in suite has no folder for its tables. Pin them in [data].", path);
    file.is_built_in = true;
    suites.push_back(suite_of_file(std::move(file)));
  }
  return suites;
}

SuitePtr file_suite_from(const std::string& name, const SuiteDefinition& definition) {
  Tags settings = definition.settings;
  SuiteInfo info = take_description(name, settings);
  if (definition.kind != bias_file_kind) {
    check_scoring(settings);
    if (definition.kind == factor_file_kind)
      return std::make_shared<FileSuite<factors::FactorSuite>>(std::nullopt, std::move(info), std::move(settings));
    return std::make_shared<FileSuite<PairedSuite>>(std::nullopt, std::move(info), std::move(settings));
  }
  if (!settings.empty()) throw InputError("the setting \"{}\" is not known", shorten(settings.begin()->first, 60));
  return std::make_shared<FileSuite<BiasQuestionSuite>>(std::nullopt, std::move(info));
}

}  // namespace evenhand
