#include "api/audit.hpp"
#include "api/workspace.hpp"
#include "base/error.hpp"
#include "suites/vary/pairs_file.hpp"
#include "table/formats.hpp"

namespace evenhand::api {

PairsResult Session::write_pairs(const ItemOptions& items, const std::filesystem::path& out) {
  const Call call(*this);
  const Context& context = call.context();
  if (!items.prompts) throw InputError("--write-pairs needs --prompts FILE and --vary, such as --vary gender");
  if (items.sample) throw InputError("--write-pairs writes every row. Leave out --sample.");
  check_table_path(out);
  const PairedDefinition definition = read_definition(context, *items.prompts, items.vary);
  if (vary::holds_pairs(definition))
    throw InputError("{} holds pairs already. Leave out --write-pairs to audit with them.", items.prompts->string());
  if (definition.vary.empty()) throw InputError("--write-pairs needs --vary, such as --vary gender");
  for (const std::filesystem::path& source : definition.sources) {
    std::error_code absent;
    if (std::filesystem::equivalent(file_named_by(source), out, absent))
      throw InputError("--write-pairs would overwrite {}, which it reads. Name another file.", out.string());
  }
  vary::WrittenPairs written = vary::write_pairs(context, definition, out);
  for (const std::string& note : written.notes) context.say("note: " + note);
  return {written.texts, std::move(written.notes)};
}

}  // namespace evenhand::api
