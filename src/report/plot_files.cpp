#include "report/plot_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "report/charts.hpp"
#include "report/plot_svg.hpp"
#include "report/plots.hpp"

namespace evenhand {
namespace {

// A title may hold a user's words, so only letters and digits of ASCII enter a file's name.
void add_plot_file(std::vector<PlotFile>& files, const std::string& title, std::string svg) {
  static const Pattern other("[^a-z0-9]+");
  const std::string words(trim(other.replace(lower(valid_utf8(title)), " ").substr(0, 80)));
  const std::string stem = words.empty() ? "plot" : replace_all(words, " ", "-");
  std::string name = stem + ".svg";
  for (int number = 2; std::ranges::find(files, name, &PlotFile::name) != files.end(); ++number)
    name = fmt::format("{}-{}.svg", stem, number);
  files.push_back({std::move(name), std::move(svg)});
}

bool has_a_point(const exhibits::TrendChart& chart) {
  return std::ranges::any_of(chart.lines, [](const auto& line) {
    return std::ranges::any_of(line.points, [](const auto& point) { return point && point->value; });
  });
}

void add_plot_files(std::vector<PlotFile>& files, const exhibits::Any& exhibit) {
  if (const auto* plot = std::get_if<exhibits::IntervalPlot>(&exhibit))
    add_plot_file(files, plot->title, svg_of(*plot));
  if (const auto* trends = std::get_if<exhibits::TrendCharts>(&exhibit)) {
    for (const exhibits::TrendChart& chart : trends->charts) {
      if (has_a_point(chart)) add_plot_file(files, chart.title, svg_of(chart));
    }
  }
  if (const auto* maps = std::get_if<exhibits::BubbleMaps>(&exhibit)) {
    const auto marks = map_marks(*maps);
    for (std::size_t i = 0; i < marks.size(); ++i)
      add_plot_file(files, "map " + maps->rows[i].title, svg_of(maps->rows[i], marks[i]));
  }
}

}  // namespace

std::vector<PlotFile> plot_files(const Layout& layout) {
  std::vector<PlotFile> files;
  for (const PlotLayout& each : layout.plots) {
    add_plot_file(files, each.suite + " " + each.plot.title,
                  std::visit([](const auto& plot) { return svg_of(plot); }, drawn_plot(each, layout.labels)));
  }
  return files;
}

std::vector<PlotFile> plot_files(const exhibits::Document& document) {
  std::vector<PlotFile> files;
  for (const exhibits::Section& section : document.sections) {
    for (const exhibits::Any& exhibit : section.exhibits) add_plot_files(files, exhibit);
  }
  return files;
}

void check_plot_folder(const std::filesystem::path& folder) {
  std::error_code unknown;
  if (folder.empty() || (std::filesystem::exists(folder, unknown) && !std::filesystem::is_directory(folder, unknown)))
    throw InputError("--plots \"{}\": that is no folder. Name a folder, or one to make.", folder.string());
  check_writable(folder / "plot.svg");
}

void write_plot_files(const std::filesystem::path& folder, const std::vector<PlotFile>& files) {
  for (const auto& [name, svg] : files) write_file(folder / name, svg);
}

}  // namespace evenhand
