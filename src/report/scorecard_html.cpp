#include "report/scorecard_html.hpp"

#include <algorithm>

#include "base/fill.hpp"
#include "base/text.hpp"
#include "report/layout.hpp"
#include "report/page.hpp"
#include "report/score_cell.hpp"
#include "report/yardstick_html.hpp"

namespace evenhand {
namespace {

// The style of a label: its level, and for a problem its size too.
std::string tone_of(Finding::Level level, EffectSize size) {
  return lower(level == Finding::Level::problem ? word_for(size) : name_of(level));
}

class ScorecardDrawer {
 public:
  ScorecardDrawer(const Scorecard& card, const FigureAnchor& anchor_of) : card_(&card), anchor_of_(&anchor_of) {}

  Html html() const {
    Html warnings;
    for (const std::string& warning : card_->warnings) warnings += Html::format(" {}.", capitalised(warning));
    return Html::format(
        "<div class=evenhand-scorecard><h2 class=sc-headline>{}</h2><p class=sc-summary>{}<span "
        "class=sc-warning>{}</span></p>{}{}{}</div>",
        card_->headline, card_->summary, warnings, table(), findings(), yardstick_html(*card_));
  }

 private:
  bool is_comparison() const { return card_->models.size() > 1; }

  // `text` begins with the model's label.
  Html after_chip(const std::string& text, std::size_t model) const {
    const std::string& label = card_->models[model];
    return score_chip_html(label, model) + Html(text.substr(label.size()));
  }

  Html linked(const Html& text, std::size_t model, const std::string& suite, const FigureName& figure) const {
    const std::string anchor = *anchor_of_ ? (*anchor_of_)(model, suite, figure) : "";
    return anchor.empty() ? Html() : Html::format("<a class=evidence href='#{}'>{}</a>", anchor, text);
  }

  Html cell_html(const ScoreRow& row, std::size_t model) const {
    const ScoreCell& cell = row.cells[model];
    const Html link = cell.amount.empty() ? Html() : linked(Html(cell.amount), model, row.suite, cell.figure);
    const std::string detail = cell.detail.empty() && cell.n > 0 ? "from " + counted(cell.n, "case") : cell.detail;
    return Html::format(
        "<td class='sc-cell{0}' data-model='{1}'><span class='sc-size sc-{2}'>{3}</span> <span "
        "class=sc-amount>{4}</span> "
        "<span class=sc-range>{5}</span><small title='{6}'>{6}</small></td>",
        row.best == model ? " sc-best" : "", card_->models[model], tone_of(cell.level, cell.effect_size), cell.size,
        link.empty() ? Html(cell.amount) : link, cell.range.empty() ? "" : "(" + cell.range + ")", detail);
  }

  Html verdict_html(const ScoreRow& row) const {
    const bool is_shown = std::ranges::any_of(row.pairs, &ScorePair::is_shown);
    const Html verdict = row.best ? after_chip(row.verdict, *row.best) : Html(row.verdict);
    return Html::format("<td class='sc-verdict{0}'>{1}<small title='{2}'>{2}</small></td>", is_shown ? " sc-shown" : "",
                        verdict, row.sureness);
  }

  Html table() const {
    if (card_->rows.empty()) return {};
    Html head = Html::format("<th scope=col>Concern <span class=sc-range>lower is better</span></th>");
    for (std::size_t model = 0; model < card_->models.size(); ++model)
      head += Html::format("<th scope=col>{}</th>", score_chip_html(card_->models[model], model));
    if (is_comparison()) head += Html::format("<th scope=col>Which is better</th>");
    Html rows;
    for (const ScoreRow& row : card_->rows) {
      Html cells;
      for (std::size_t model = 0; model < row.cells.size(); ++model) cells += cell_html(row, model);
      rows += Html::format("<tr><th scope=row>{} <span class=sc-suite>{}</span><small>{}</small></th>{}{}</tr>",
                           row.title, row.suite, row.counts, cells, is_comparison() ? verdict_html(row) : Html());
    }
    return Html::format(
        "<div class=sc-table tabindex=0 role=region aria-label=Scorecard><table><thead><tr>{}</tr></thead>"
        "<tbody>{}</tbody></table></div><p class=sc-key>Brackets hold the range that chance leaves open (95%). "
        "Small is under 10 in 100, and large is 25 or more.{}</p>",
        head, rows, is_comparison() ? " Verdicts allow for the number of tests." : "");
  }

  Html finding_item(const TopFinding& top) const {
    const Finding& finding = top.finding;
    Html facts;
    if (!finding.worse_off.empty()) facts = Html::format("Worse off: <strong>{}</strong> · ", finding.worse_off);
    facts += Html(top.suite);
    if (const Html link = linked(Html("See the evidence"), top.model, top.suite, finding.figure); !link.empty())
      facts += Html(" · ") + link;
    Html replies;
    for (const std::string& reply : finding.replies) replies += Html::format("<q>{}</q>", reply);
    return Html::format("<li><span class='sc-size sc-{}'>{}</span><p>{}{}<small>{}</small></p></li>",
                        tone_of(finding.level, size_of_effect(finding.effect.value_or(1))), top.label,
                        after_chip(top.sentence, top.model), replies, facts);
  }

  Html findings() const {
    Html items;
    for (const TopFinding& top : card_->findings) items += finding_item(top);
    return items.empty() ? items : Html::format("<h2>What matters most</h2><ol class=sc-findings>{}</ol>", items);
  }

  const Scorecard* card_;
  const FigureAnchor* anchor_of_;
};

}  // namespace

Html scorecard_html(const Scorecard& card, const FigureAnchor& anchor_of) {
  return ScorecardDrawer(card, anchor_of).html();
}

std::string scorecard_fragment(const Scorecard& card) {
  return Html::format("<style>{}</style>{}", Html::from_template("scorecard.css", {}), scorecard_html(card)).str();
}

}  // namespace evenhand
