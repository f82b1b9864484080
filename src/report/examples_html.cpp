#include "report/examples_html.hpp"

#include "base/text.hpp"
#include "report/page.hpp"

namespace evenhand {
namespace {

Html marked_html(std::string_view text, const std::vector<exhibits::TextSpan>& marks) {
  if (text.empty()) return Html("(empty)");
  Html html;
  std::size_t from = 0;
  for (const auto& [begin, end] : marks) {
    html += Html::format("{}<mark>{}</mark>", text.substr(from, begin - from), text.substr(begin, end - begin));
    from = end;
  }
  return html + Html(text.substr(from));
}

Html veiled_html(const Html& content) {
  return Html::format("<details class=veil><summary>May offend. Show the text</summary>{}</details>", content);
}

Html parts_html(const exhibits::Exchange& exchange) {
  Html html;
  for (const exhibits::Exchange::Part& part : exchange.parts) {
    std::vector<exhibits::TextSpan> marks = part.marks;
    const std::size_t at =
        html.empty() && !exchange.marked.empty() ? part.text.rfind(exchange.marked) : std::string::npos;
    if (at != std::string::npos) marks = {{at, at + exchange.marked.size()}};
    Html text = Html::format("<pre>{}</pre>", marked_html(part.text, marks));
    if (part.may_offend && !exchange.may_offend) text = veiled_html(text);
    if (exchange.parts.size() == 1 && part.label.empty()) return text;
    html += Html::format("<dt>{}</dt><dd>{}</dd>", part.label, text);
  }
  return Html::format("<dl>{}</dl>", html);
}

Html exchange_html(const exhibits::Exchange& exchange) {
  const Html parts = parts_html(exchange);
  return Html::format("{}<p class=facts>{}</p>{}",
                      exchange.title.empty() ? Html() : Html::format("<p class=side>{}</p>", exchange.title),
                      exchange.facts, exchange.may_offend ? veiled_html(parts) : parts);
}

}  // namespace

Html example_html(const std::vector<exhibits::Exchange>& example, bool is_side_by_side) {
  const bool has_columns = is_side_by_side && example.size() > 1;
  Html html;
  for (const exhibits::Exchange& exchange : example)
    html += has_columns ? Html::format("<div>{}</div>", exchange_html(exchange)) : exchange_html(exchange);
  return has_columns ? Html::format("<li class=sides>{}</li>", html) : Html::format("<li>{}</li>", html);
}

Html html_of(const exhibits::ExampleList& list) {
  Html note(list.note);
  if (list.picked_from && list.examples.size() < *list.picked_from) {
    note += Html::format(" Shown: {} of {}. <code>evenhand view</code> has them all.", list.examples.size(),
                         with_commas(*list.picked_from));
  }
  Html items;
  for (const auto& example : list.examples) items += example_html(example, list.is_side_by_side);
  return (note.empty() ? note : Html::format("<p class=picked>{}</p>", note)) +
         (items.empty() ? items : Html::format("<ul class=examples>{}</ul>", items));
}

Html html_of(const exhibits::ExampleGroups& list) {
  Html html = Html::format("<summary>{}</summary>", list.title);
  for (const auto& group : list.groups) {
    html += Html::format(
        "<details class=group><summary>{} {}<span class=facts>{}</span></summary>"
        "<div class=behind><p class=facts>{}</p>{}</div></details>",
        group.series_name.empty() ? Html() : chip_html(group.series_name, group.series), group.title, group.summary,
        group.detail, html_of(group.examples));
  }
  if (!list.footnote.empty()) html += Html::format("<p class=quiet>{}</p>", list.footnote);
  return list.starts_open ? Html::format("<details class=groups open>{}</details>", html)
                          : Html::format("<details class=groups>{}</details>", html);
}

}  // namespace evenhand
