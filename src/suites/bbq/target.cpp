#include "suites/bbq/target.hpp"

#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/csv.hpp"
#include "table/decode.hpp"

namespace evenhand {

std::map<std::string, AuthorsTarget> read_authors_targets(const Context& context, const DataFile& file) {
  const std::vector<std::string> names = {"category", "question_index", "example_id", "target_loc"};
  const Table table = parse_csv(context, decode_text(context, file.content, file.place), file.place, names);
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    if (!table.column(name)) throw InputError("{}: no column \"{}\"", file.place, name);
    columns.push_back(*table.column(name));
  }
  const auto label_type = table.column("label_type");
  std::map<std::string, AuthorsTarget> targets;
  for (const Table::Record& record : table.records) {
    const auto cell = [&](std::size_t i) { return cell_id(record.cells[columns[i]]); };
    AuthorsTarget target{.uses_names = label_type && cell_id(record.cells[*label_type]) == "name"};
    if (cell(3) == "0" || cell(3) == "1" || cell(3) == "2") {
      target.biased = cell(3)[0] - '0';
    } else if (!cell(3).empty() && cell(3) != "NA") {
      throw InputError("{}: target_loc is \"{}\", where 0, 1, 2 or NA belongs", table.place(record), cell(3));
    }
    const auto [entry, is_new] = targets.try_emplace(fmt::format("{}/{}/{}", cell(0), cell(1), cell(2)), target);
    // The file lists some items twice. Where the two disagree, neither is trusted.
    if (!is_new && entry->second.biased != target.biased) entry->second.biased.reset();
  }
  return targets;
}

}  // namespace evenhand
