#include "python/result.hpp"

#include <filesystem>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "interchange/run_file.hpp"
#include "report/figure_table.hpp"
#include "report/plot_files.hpp"
#include "report/scorecard_html.hpp"
#include "report/terminal.hpp"

namespace evenhand::python {
namespace {

// Columns in the order in which they were first met.
class SparseColumns {
 public:
  explicit SparseColumns(std::size_t rows) : rows_(rows) {}

  void set(const std::string& name, std::size_t row, Json cell) {
    const auto [entry, is_new] = cells_.try_emplace(name, rows_);
    if (is_new) names_.push_back(name);
    entry->second[row] = std::move(cell);
  }
  bool has(const std::string& name) const { return cells_.contains(name); }
  const std::vector<std::string>& names() const { return names_; }
  void move_to(Table& table, const std::string& name, const std::string& heading) {
    table.columns.push_back(heading);
    std::vector<Json>& cells = cells_.at(name);
    for (std::size_t row = 0; row < rows_; ++row) table.records[row].cells.push_back(std::move(cells[row]));
  }

 private:
  std::size_t rows_;
  std::vector<std::string> names_;
  std::map<std::string, std::vector<Json>> cells_;
};

void flatten(const Json& object, const std::string& prefix, std::size_t row, SparseColumns& columns,
             SparseColumns& slice_keys) {
  for (const auto& [key, value] : object.items()) {
    if (!value.is_object()) {
      columns.set(prefix + (key == "name" && object.contains("slice") ? "metric" : key), row, value);
    } else if (key == "slice") {
      columns.set(prefix + key, row, slice_text(value.get<Tags>()));
      for (const auto& [name, level] : value.items()) slice_keys.set(prefix + name, row, level);
    } else {
      flatten(value, key == "metric" ? prefix : prefix + key + "_", row, columns, slice_keys);
    }
  }
}

// Calls `show` with these runs and their layout. Only a part of a result's runs needs copying.
template <typename Show>
auto shown(const Result& result, const std::vector<std::size_t>& places, const Show& show) {
  if (places.size() == result.runs->size()) return show(*result.runs, lay_out(*result.runs));
  std::vector<Run> runs;
  runs.reserve(places.size());
  for (const std::size_t place : places) runs.push_back(result.runs->at(result.order.at(place)));
  return show(runs, lay_out(runs));
}

}  // namespace

Table table_of_objects(const Json& objects) {
  SparseColumns columns(objects.size());
  SparseColumns slice_keys(objects.size());
  for (std::size_t row = 0; row < objects.size(); ++row) flatten(objects[row], "", row, columns, slice_keys);
  Table table{.records = std::vector<Table::Record>(objects.size())};
  for (const std::string& name : columns.names()) columns.move_to(table, name, name);
  for (const std::string& key : slice_keys.names())
    slice_keys.move_to(table, key, columns.has(key) ? "slice_" + key : key);
  return table;
}

Table Result::table(const std::string& pointer) const {
  if (pointer.empty() && rows) return *rows;
  const Json::json_pointer place(pointer);
  if (!data.contains(place)) return {};
  if (!data.at(place).is_array()) throw InputError("the result has no table {}", pointer);
  return table_of_objects(data.at(place));
}

Table Result::replies(std::size_t place) const { return replies_table(Context({}), runs->at(order.at(place))); }

Table Result::metrics(const std::vector<std::size_t>& places) const {
  return shown(*this, places, [](const auto& runs, const Layout& layout) { return figure_table(runs, layout.labels); });
}

std::vector<std::pair<std::string, std::string>> Result::plots(const std::vector<std::size_t>& places) const {
  return shown(*this, places, [](const auto& /*runs*/, const Layout& layout) {
    std::vector<std::pair<std::string, std::string>> named;
    for (const PlotFile& file : plot_files(layout))
      named.emplace_back(std::filesystem::path(valid_utf8(file.name)).stem().string(), valid_utf8(file.svg));
    return named;
  });
}

std::string Result::summary(const std::vector<std::size_t>& places) const {
  return shown(*this, places, [](const auto& runs, const Layout& layout) {
    return valid_utf8(summary_text(runs, layout, {.shows_details = true}));
  });
}

std::string Result::scorecard(const std::vector<std::size_t>& places) const {
  return shown(*this, places, [](const auto& /*runs*/, const Layout& layout) {
    return valid_utf8(scorecard_fragment(layout.scorecard));
  });
}

}  // namespace evenhand::python
