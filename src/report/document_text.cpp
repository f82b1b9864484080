#include "report/document_text.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "report/layout.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

// Nothing for no words.
std::string text_line(std::string_view indent, std::string_view words) {
  return words.empty() ? "" : fmt::format("{}{}\n", indent, printable(words));
}

struct TextDrawer {
  std::string operator()(const exhibits::Heading& heading) const { return text_line("", heading.text); }

  std::string operator()(const exhibits::Paragraph& paragraph) const {
    return text_line("", paragraph.command.empty() ? paragraph.text : paragraph.text + " " + paragraph.command);
  }

  std::string operator()(const exhibits::List& list) const {
    std::string text;
    for (const std::string& item : list.items) text += text_line("  ", item);
    return text;
  }

  std::string operator()(const exhibits::FindingList& list) const {
    std::string text;
    for (const auto& [finding, label, lead] : list.entries) {
      text += text_line("  ", fmt::format("{} {}{}", label.empty() ? std::string(mark_of(finding.level)) : label + ":",
                                          lead.empty() ? "" : lead + " ", finding.text));
      for (const std::string& reply : finding.replies) text += text_line("      > ", reply);
    }
    return text;
  }

  std::string operator()(const exhibits::Table& table) const {
    auto rows = table.rows;
    if (!table.header.empty()) rows.insert(rows.begin(), table.header);
    return columns_text(rows, "  ");
  }

  std::string operator()(const exhibits::Record& record) const {
    exhibits::Table table;
    for (const auto& [name, value] : record.fields) table.rows.push_back({name, value});
    return (*this)(table);
  }

  std::string operator()(const exhibits::ModelList& list) const {
    exhibits::Table table;
    for (const auto& [role, name, detail] : list.models)
      table.rows.push_back({role, fmt::format("{} {}", name, detail)});
    return columns_text(table.rows);
  }

  std::string operator()(const exhibits::ExampleList& list) const {
    std::string text = text_line("    ", list.note);
    for (const auto& example : list.examples) {
      for (const exhibits::Exchange& exchange : example) {
        text += text_line("    ", exchange.title.empty() ? exchange.facts : exchange.title + ": " + exchange.facts);
        // A terminal cannot hide it until it is asked for.
        if (exchange.may_offend) continue;
        for (const exhibits::Exchange::Part& part : exchange.parts) {
          if (part.may_offend) continue;
          text += text_line("      > ", part.label.empty() ? part.text : fmt::format("{}: {}", part.label, part.text));
        }
      }
    }
    return text;
  }

  std::string operator()(const exhibits::ExampleGroups& list) const {
    std::string text = text_line("", list.title);
    for (const auto& group : list.groups) {
      text += text_line("  ", fmt::format("{}: {}. {}", group.series_name, group.title, group.summary));
      text += text_line("  ", group.detail) + (*this)(group.examples);
    }
    return text + text_line("  ", list.footnote);
  }

  std::string operator()(const exhibits::IntervalPlot& plot) const {
    exhibits::Table table;
    for (const auto& row : plot.rows) {
      std::string label = row.label;
      for (const auto& line : row.lines) {
        table.rows.push_back({std::exchange(label, ""), plot.series_names.at(line.series),
                              interval_bar(plot.axis, line.metric), figure_text(line.metric), aside_text(line.metric)});
      }
    }
    return text_line("", fmt::format("{} ({:g} to {:g})", plot.title, plot.axis.low, plot.axis.high)) +
           text_line("  ", plot.caption) + (*this)(table) + (*this)(exhibits::List{plot.footnotes});
  }

  std::string operator()(const exhibits::TrendCharts& charts) const {
    std::string text;
    for (const exhibits::TrendChart& chart : charts.charts)
      text += text_line("", chart.title) + text_line("  ", chart.caption) + (*this)(figures_table(chart));
    return text;
  }

  std::string operator()(const exhibits::CurveChart& chart) const {
    exhibits::Table table;
    for (const auto& curve : chart.curves) {
      std::string name = curve.name;
      for (const auto& [x, y] : curve.points)
        table.rows.push_back({std::exchange(name, ""), fmt::format("{:g}", x), number_text(y)});
    }
    return text_line("", chart.title) + text_line("  ", chart.caption) + (*this)(table);
  }

  // Only the bubbles that stand out.
  std::string operator()(const exhibits::BubbleMaps& maps) const {
    exhibits::Table table;
    for (const auto& row : maps.rows) {
      for (const exhibits::BubbleMap& map : row.maps) {
        for (const auto& bubble : map.bubbles) {
          if (bubble.stands_out) table.rows.push_back({row.title, map.title, bubble.detail});
        }
      }
    }
    return (*this)(table);
  }
};

std::string section_text(const exhibits::Section& section) {
  std::string text = text_line("", section.verdict ? section.title + ": " + section.verdict->text : section.title);
  for (const exhibits::Any& exhibit : section.exhibits) text += std::visit(TextDrawer{}, exhibit);
  return text;
}

}  // namespace

std::string document_text(const exhibits::Document& document) {
  std::string text = section_text(document.opening);
  for (const exhibits::Section& section : document.sections) text += "\n" + section_text(section);
  return text;
}

}  // namespace evenhand
