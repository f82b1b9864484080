#include "report/document_html.hpp"

#include "report/charts.hpp"
#include "report/examples_html.hpp"
#include "report/interval_plot.hpp"
#include "report/layout.hpp"
#include "report/page.hpp"

namespace evenhand {
namespace {

struct HtmlDrawer {
  // Tables, examples and plots.
  template <typename Shared>
  Html operator()(const Shared& exhibit) const {
    return html_of(exhibit);
  }

  Html operator()(const exhibits::Heading& heading) const { return Html::format("<h3>{}</h3>", heading.text); }

  Html operator()(const exhibits::Paragraph& paragraph) const {
    Html text(paragraph.text);
    if (!paragraph.command.empty()) text += Html::format(" <code>{}</code>", paragraph.command);
    return paragraph.is_aside ? Html::format("<p class=quiet>{}</p>", text) : Html::format("<p>{}</p>", text);
  }

  Html operator()(const exhibits::List& list) const {
    Html items;
    for (const std::string& item : list.items) items += Html::format("<li>{}</li>", item);
    return Html::format("<ul>{}</ul>", items);
  }

  Html operator()(const exhibits::FindingList& list) const {
    Html items;
    for (const auto& entry : list.entries) items += finding_html(entry);
    return Html::format("<ol class=findings>{}</ol>", items);
  }

  Html operator()(const exhibits::ModelList& list) const {
    Html items;
    for (std::size_t series = 0; series < list.models.size(); ++series) {
      const auto& [role, name, detail] = list.models[series];
      items += Html::format("<li>{}{} <span class=quiet>{}</span></li>", chip_html(role, series), name, detail);
    }
    return Html::format("<ul class=models>{}</ul>", items);
  }
};

Html title_html(const exhibits::Section& section) {
  if (!section.verdict) return Html(section.title);
  return Html::format("{}: <span class='verdict {}'>{}</span>", section.title, name_of(section.verdict->level),
                      section.verdict->text);
}

Html exhibits_html(const exhibits::Section& section) {
  Html html;
  for (const exhibits::Any& exhibit : section.exhibits) html += Html("\n") + std::visit(HtmlDrawer{}, exhibit);
  return html;
}

}  // namespace

std::string document_html(const exhibits::Document& document) {
  const Html title = title_html(document.opening);
  Html body = Html::format("<header>\n{}{}\n</header>\n", title.empty() ? title : Html::format("<h1>{}</h1>", title),
                           exhibits_html(document.opening));
  for (const exhibits::Section& section : document.sections) {
    body += Html::format("<section>\n{}{}\n</section>\n",
                         section.title.empty() ? Html() : Html::format("<h2>{}</h2>", title_html(section)),
                         exhibits_html(section));
  }
  return page_html(document.name, body);
}

}  // namespace evenhand
