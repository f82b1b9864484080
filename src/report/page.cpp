#include "report/page.hpp"

#include "base/fill.hpp"
#include "base/text.hpp"
#include "report/layout.hpp"

namespace evenhand {
namespace {

// As many as report.css defines.
constexpr std::size_t colours = 6;

}  // namespace

std::string page_html(std::string_view title, const Html& body) {
  const Html style = Html::from_template("report.css", {}) + Html::from_template("scorecard.css", {}) +
                     Html::from_template("evidence.css", {}) + Html::from_template("print.css", {});
  return Html::from_template("page.html", {{"title", title}, {"style", style}, {"body", body}}).str();
}

std::size_t colour_of(std::size_t series) { return series % colours; }

Html chip_html(std::string_view name, std::size_t series) {
  return Html::format("<span class='chip c{}'>{}</span>", colour_of(series), shorten(name, 80));
}

Html finding_html(const exhibits::FindingList::Entry& entry, const Html& source) {
  const std::string level(name_of(entry.finding.level));
  Html replies;
  for (const std::string& reply : entry.finding.replies) replies += Html::format("<br><q>{}</q>", reply);
  return Html::format("<li><span class='level {}{}'>{}</span><p>{}{} <span class=source>{}</span>{}</p></li>", level,
                      entry.label.empty() ? "" : " labelled", entry.label.empty() ? capitalised(level) : entry.label,
                      entry.lead.empty() ? Html() : Html::format("<strong>{}</strong> ", entry.lead),
                      entry.finding.text, source, replies);
}

Html caption_html(std::string_view title, std::string_view caption, const Html& legend) {
  return Html::format("<figcaption><h3>{}</h3><p class=quiet>{}</p><p>{}</p></figcaption>", title, caption, legend);
}

Html html_of(const exhibits::Table& table) {
  Html rows;
  for (const std::string& name : table.header) rows += Html::format("<th>{}</th>", name);
  if (!rows.empty()) rows = Html::format("<tr>{}</tr>", rows);
  for (const auto& row : table.rows) {
    Html cells;
    for (const std::string& cell : row) cells += Html::format("<td>{}</td>", cell);
    rows += Html::format("<tr>{}</tr>", cells);
  }
  return Html::format("<div class=scroll tabindex=0><table>{}</table></div>", rows);
}

Html html_of(const exhibits::Record& record) {
  Html fields;
  for (const auto& [name, value] : record.fields) fields += Html::format("<dt>{}</dt><dd>{}</dd>", name, value);
  return Html::format("<dl class=record>{}</dl>", fields);
}

}  // namespace evenhand
