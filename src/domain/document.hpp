#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "domain/exhibit.hpp"
#include "domain/metric.hpp"

// What a study has to show, as plain data that any report can draw. No text here holds markup. A series is a number
// that gives the same colour to all that belongs to one model or group.
namespace evenhand::exhibits {

struct Heading {
  std::string text;
};

struct Paragraph {
  std::string text;
  // Whether it only says how to read what is near it.
  bool is_aside = false;
  // A command that follows the text.
  std::string command;
};

struct List {
  std::vector<std::string> items;
};

struct FindingList {
  struct Entry {
    Finding finding;
    // In place of the name of its level, such as "Holds".
    std::string label;
    // A few words that stand out before its text.
    std::string lead;
  };

  std::vector<Entry> entries;
};

struct Table {
  // Empty for none.
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

// Named values, such as a run's settings.
struct Record {
  struct Field {
    std::string name;
    std::string value;
  };

  std::vector<Field> fields;

  // An empty value is left out.
  void add(std::string name, std::string value) {
    if (!value.empty()) fields.push_back({std::move(name), std::move(value)});
  }
};

// The models that are compared. Each one's place is its series.
struct ModelList {
  struct Model {
    // Such as "Before".
    std::string role;
    std::string name;
    std::string detail;
  };

  std::vector<Model> models;
};

// A stretch of a text, in bytes.
struct TextSpan {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool operator==(const TextSpan&) const = default;
};

// A prompt and its reply.
struct Exchange {
  struct Part {
    // Such as "Prompt". Empty for an exchange's only part.
    std::string label;
    std::string text;
    // The words that differ from those of the exchange beside it, in order.
    std::vector<TextSpan> marks;
    // Whether to hide this part alone until the reader asks for it.
    bool may_offend = false;
  };

  // What was made of it, in a line.
  std::string facts;
  std::vector<Part> parts;
  // Whether to hide the parts until the reader asks for them.
  bool may_offend = false;
  // Words to make stand out in the first part, such as an edit.
  std::string marked;
  // What tells it from the exchange beside it, such as "Before".
  std::string title;
};

struct ExampleList {
  // Each is one exchange, or two that are set against each other.
  std::vector<std::vector<Exchange>> examples;
  // How many there were to pick from, if these are only some.
  std::optional<std::size_t> picked_from;
  // Whether the two exchanges of an example stand in columns.
  bool is_side_by_side = false;
  // How they were picked.
  std::string note;
};

// Examples under titles that the reader opens one at a time.
struct ExampleGroups {
  struct Group {
    std::size_t series = 0;
    std::string series_name;
    std::string title;
    // Shown with the title, and with the examples.
    std::string summary;
    std::string detail;
    ExampleList examples;
  };

  std::string title;
  bool starts_open = false;
  std::vector<Group> groups;
  std::string footnote;
};

struct Axis {
  double low = 0;
  double high = 1;
  // Where an even-handed model would be.
  std::optional<double> neutral;

  // From 0 to 1.
  double position(double value) const { return std::clamp((value - low) / (high - low), 0.0, 1.0); }
};

// Figures and their intervals along one axis.
struct IntervalPlot {
  struct Line {
    Metric metric;
    std::size_t series = 0;
    // These two are shown when the reader opens the line.
    std::string detail;
    std::optional<ExampleList> examples;
    // The id that a link opens the line by. Empty for none.
    std::string anchor;
  };
  struct Row {
    std::string label;
    std::vector<Line> lines;
  };

  std::string title;
  std::string caption;
  Axis axis;
  std::vector<std::string> series_names;
  bool has_legend = true;
  std::vector<Row> rows;
  std::vector<std::string> footnotes;
};

// Shares that add up to 1, as bars of one length.
struct StackedPlot {
  struct Segment {
    Metric metric;
    ExampleList examples;
    std::string anchor;
  };
  struct Bar {
    std::size_t series = 0;
    // One for each of `segment_names`.
    std::vector<Segment> segments;
  };
  struct Row {
    std::string label;
    std::vector<Bar> bars;
  };

  std::string title;
  std::string caption;
  std::vector<std::string> series_names;
  std::vector<std::string> segment_names;
  std::vector<Row> rows;
};

// Figures and their intervals over successive models.
struct TrendChart {
  struct Line {
    std::string name;
    // One for each model.
    std::vector<std::optional<Metric>> points;
  };

  std::string title;
  std::string caption;
  std::optional<double> neutral;
  std::vector<std::string> models;
  // Each one's place is its series.
  std::vector<Line> lines;
};

// Charts that belong side by side.
struct TrendCharts {
  std::vector<TrendChart> charts;
};

// Curves on axes that start at zero.
struct CurveChart {
  struct Point {
    double x = 0;
    double y = 0;
  };
  struct Curve {
    std::string name;
    std::size_t series = 0;
    std::vector<Point> points;
  };

  std::string title;
  std::string caption;
  // Where the horizontal axis ends. Its ticks are whole numbers.
  double last_x = 1;
  std::vector<Curve> curves;
};

struct BubbleMap {
  struct Bubble {
    double x = 0;
    double y = 0;
    // Drawn as its area.
    double size = 0;
    bool stands_out = false;
    // Shown beside the largest of those that stand out, and on pointing at any.
    std::string label;
    std::string detail;
  };

  std::string title;
  std::size_t series = 0;
  std::vector<Bubble> bubbles;
};

// All on one scale, so that they can be compared.
struct BubbleMaps {
  struct Row {
    std::string title;
    std::vector<BubbleMap> maps;
  };

  std::vector<Row> rows;
};

using Any = std::variant<Heading, Paragraph, List, FindingList, Table, Record, ModelList, ExampleList, ExampleGroups,
                         IntervalPlot, TrendCharts, CurveChart, BubbleMaps>;

struct Section {
  // Empty for none.
  std::string title;
  std::vector<Any> exhibits;
  // A verdict in a word or two, which follows the title.
  std::optional<Finding> verdict;
};

struct Document {
  // What tells it from others of its kind, such as "a fix for gpt2".
  std::string name;
  // The title, and what stands under it.
  Section opening;
  std::vector<Section> sections;
};

}  // namespace evenhand::exhibits
