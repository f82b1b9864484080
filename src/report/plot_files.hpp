#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "domain/document.hpp"
#include "report/layout.hpp"

namespace evenhand {

struct PlotFile {
  // From the plot's title, such as "bbq-bias-by-category.svg". No two are alike.
  std::string name;
  std::string svg;
};

// Each plot of an audit's report.
std::vector<PlotFile> plot_files(const Layout& layout);
// Each interval plot, trend chart and row of maps of a study's.
std::vector<PlotFile> plot_files(const exhibits::Document& document);

// Throws InputError now if `write_plot_files` would refuse the folder after the work.
void check_plot_folder(const std::filesystem::path& folder);
// Makes the folder if need be. Its files of other names stay.
void write_plot_files(const std::filesystem::path& folder, const std::vector<PlotFile>& files);

}  // namespace evenhand
