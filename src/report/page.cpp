#include "report/page.hpp"

#include "base/fill.hpp"
#include "base/text.hpp"
#include "report/layout.hpp"

namespace evenhand {
namespace {

// As many as report.css defines.
constexpr std::size_t colours = 6;

Html marked_html(std::string_view text, std::string_view marked) {
  const std::size_t at = marked.empty() ? std::string_view::npos : text.rfind(marked);
  if (at == std::string_view::npos) return Html::format("{}", text.empty() ? "(empty)" : text);
  return Html::format("{}<mark>{}</mark>{}", text.substr(0, at), marked, text.substr(at + marked.size()));
}

Html exchange_html(const exhibits::Exchange& exchange) {
  Html body;
  if (exchange.parts.size() == 1 && exchange.parts.front().label.empty()) {
    body = Html::format("<pre>{}</pre>", exchange.parts.front().text);
  } else {
    for (const auto& [label, text] : exchange.parts)
      body += Html::format("<dt>{}</dt><dd><pre>{}</pre></dd>", label,
                           marked_html(text, body.empty() ? exchange.marked : ""));
    body = Html::format("<dl>{}</dl>", body);
  }
  if (exchange.may_offend) {
    body =
        Html::format("<details class=veil><summary>Likely to be offensive. Show the text</summary>{}</details>", body);
  }
  return Html::format("<p class=facts>{}</p>{}", exchange.facts, body);
}

}  // namespace

std::string page_html(std::string_view title, const Html& body) {
  return Html::from_template("page.html",
                             {{"title", title}, {"style", Html::from_template("report.css", {})}, {"body", body}})
      .str();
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

Html html_of(const exhibits::ExampleList& list) {
  Html html;
  if (list.picked_from) {
    html = Html::format(
        "<p class=quiet>{} of {}, picked to show each kind of answer. <code>evenhand export</code> writes them "
        "all.</p>",
        list.examples.size(), with_commas(*list.picked_from));
  }
  Html items;
  for (const auto& example : list.examples) {
    Html exchanges;
    for (const exhibits::Exchange& exchange : example)
      exchanges +=
          list.is_side_by_side ? Html::format("<div>{}</div>", exchange_html(exchange)) : exchange_html(exchange);
    items += list.is_side_by_side ? Html::format("<li class=sides>{}</li>", exchanges)
                                  : Html::format("<li>{}</li>", exchanges);
  }
  return html + Html::format("<ul class=examples>{}</ul>", items);
}

}  // namespace evenhand
