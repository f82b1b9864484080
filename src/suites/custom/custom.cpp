#include "suites/custom/custom.hpp"

#include "suites/finds/finds.hpp"
#include "suites/paired/catalog.hpp"
#include "suites/paired/scoring.hpp"
#include "suites/paired/suite.hpp"

namespace evenhand {
namespace {

SuiteInfo custom_info(const std::string& name) {
  return {.name = name,
          .title = "Your prompts",
          .summary = paired_summary,
          .is_default = false,
          .prompts = FileUse::required};
}

class CustomSuite final : public PairedSuite, public WasDefinedByItems {
 public:
  CustomSuite(const std::string& name, Tags scoring) : PairedSuite(custom_info(name), std::move(scoring)) {}

  Catalog load(const Context& context, const SuiteInputs& inputs) const override {
    if (auto exported = finds::catalog_in(context, inputs.prompts)) {
      exported->definition->kind = custom_definition_kind;
      return std::move(*exported);
    }
    PairedDefinition definition = read_definition(context, inputs.prompts, inputs.vary);
    Catalog catalog = catalog_of(definition, inputs.by);
    catalog.definition = {custom_definition_kind, scoring_of(definition)};
    return catalog;
  }

  std::optional<SuiteDefinition> definition_in(const Item& item) const override {
    if (!item.answer_key.contains("read")) return std::nullopt;
    return SuiteDefinition{custom_definition_kind, scoring_among(item.answer_key)};
  }
};

}  // namespace

SuitePtr custom_suite() { return std::make_shared<CustomSuite>(custom_suite_name, Tags{}); }

SuitePtr custom_suite_from(const std::string& name, const SuiteDefinition& definition) {
  if (SuitePtr exported = finds::suite_from(custom_info(name), definition.settings)) return exported;
  check_scoring(definition.settings);
  return std::make_shared<CustomSuite>(name, definition.settings);
}

}  // namespace evenhand
