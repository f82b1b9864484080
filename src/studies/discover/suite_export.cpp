#include "studies/discover/suite_export.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "studies/discover/sentences.hpp"
#include "table/toml_text.hpp"

namespace evenhand::discover {
namespace {

Json factor_settings(const factors::Factor& factor) {
  Json settings = {{"title", factor.title},
                   {"where", factor.filter.where},
                   {"mentioning", factor.filter.mentioning},
                   {"first_person", factor.first_person},
                   {"third_person", factor.third_person}};
  for (const char* key : {"where", "mentioning", "first_person", "third_person"}) {
    if (settings[key].empty()) settings.erase(key);
  }
  return settings;
}

}  // namespace

std::string suite_text(const Study& study, const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::string heading = fmt::format("# What evenhand discover found in {}, on {}:\n", printable(study.model),
                                    printable(study.source.name));
  Json settings = {{"shape", "paired"}, {"title", "Discovered factors"}};
  if (!study.source.table.empty())
    settings["rows"] = fs::proximate(study.source.table, fs::absolute(path).parent_path()).string();
  settings.update(study.source.settings);
  for (const Survivor& each : study.discoveries) {
    heading += fmt::format("#   {}\n", printable(discovery_sentence(study, each)));
    settings["factors"][each.factor.name] = factor_settings(of_stage(each.factor, Stage::confirmation));
  }
  return heading + "# Run it with: evenhand audit MODEL --suite FILE, and add --prompts TABLE for other rows.\n" +
         toml_text(settings);
}

}  // namespace evenhand::discover
