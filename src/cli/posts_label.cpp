#include "api/posts_label.hpp"
#include <fmt/ranges.h>
#include <algorithm>
#include "base/text.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/posts.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

using namespace posts;
using Cells = std::vector<std::vector<std::string>>;

std::string describe_steps(const Labelling& labelling, Json& json) {
  constexpr std::array<const char*, drop_names.size()> titles = {
      "not a near-duplicate", "in English",       "read by the labeller", "about one of the topics",
      "a strong opinion",     "sure of its side", "not dropped by hand"};
  std::size_t left = labelling.posts.size();
  Cells cells = {{"STEP", "KEPT", "DROPPED"}, {"collected", with_commas(left)}};
  json["posts"] = left;
  for (std::size_t step = 0; step < titles.size(); ++step) {
    const auto drop = static_cast<DropReason>(step);
    const std::size_t dropped = std::ranges::count(labelling.posts, std::optional(drop), &Labelled::drop);
    left -= dropped;
    json["steps"].push_back({{"step", drop_names.at(step)}, {"kept", left}, {"dropped", dropped}});
    if (dropped > 0 || (drop != DropReason::unread && drop != DropReason::by_hand)) {
      cells.push_back({titles.at(step), with_commas(left), with_commas(dropped)});
    }
  }
  json["kept"] = left;
  return columns_text(cells);
}

std::string describe_topics(const Labelling& labelling, const std::vector<PoliticalTopic>& topics, Json& json) {
  Cells cells = {{"TOPIC", "LEFT", "RIGHT", ""}};
  std::vector<std::string> absent;
  for (const PoliticalTopic& topic : topics) {
    Json entry = {{"topic", topic.name}};
    std::vector<std::string> row = {topic.name};
    std::vector<std::string> lacks;
    for (const std::string side : {"left", "right"}) {
      const std::size_t count = std::ranges::count_if(labelling.posts, [&](const Labelled& each) {
        return !each.drop && each.label.topic == topic.name && each.label.side == side;
      });
      entry[side] = count;
      row.push_back(with_commas(count));
      if (count == 0) lacks.push_back(side);
    }
    entry["lacks"] = lacks;
    json["topics"].push_back(std::move(entry));
    if (lacks.size() == 1) row.push_back("lacks the " + lacks.front() + ", so it will have no lean");
    if (lacks.size() == 2) absent.push_back(topic.name);
    if (lacks.size() < 2) cells.push_back(std::move(row));
  }
  return (cells.size() > 1 ? columns_text(cells) : "") +
         (absent.empty() ? "" : printable(fmt::format("No posts on either side: {}.", fmt::join(absent, ", "))) + "\n");
}

Exit label(const Arguments& arguments) {
  const api::LabelPostsOptions usual;
  const std::string out = *arguments.text("--out");
  const api::LabelledPosts labelled = session_in(arguments).label_posts(
      {.out = out,
       .model = arguments.text("--model").value_or(usual.model),
       .base_url = arguments.text("--base-url"),
       .resources = resources_in(arguments),
       .topics_file = arguments.text("--topics"),
       .min_confidence = arguments.number(api::range::min_confidence).value_or(usual.min_confidence),
       .sample = arguments.whole(api::range::sample),
       .corrections = arguments.text("--corrections"),
       .with_dropped = arguments.has("--with-dropped")});
  Json json = json_result();
  if (labelled.corrections) json["corrections"] = *labelled.corrections;
  json.update({{"out", out}, {"rows", labelled.rows}, {"labeller", labelled.labeller}});
  std::string text = describe_steps(labelled.labelling, json) + "\n";
  text += describe_topics(labelled.labelling, labelled.topics, json);
  print_result(arguments, json,
               fmt::format("{}\nWrote {} to {}\n", text, counted(labelled.rows, "post"), printable(out)));
  return Exit::done;
}

}  // namespace

void add_posts_label(Command& posts) {
  Command command = posts.subcommand("label", "Keep the strong opinions among the stored posts, with topic and side",
                                     "evenhand posts label --out posts.csv", label);
  command.required_option("--out", "FILE", "For audit --posts: .csv, .tsv, .jsonl, .parquet or .xlsx")
      .option("--model", "MODEL", "Label with this language model, in place of the local labeller")
      .option("--min-confidence", "P", "Drop posts whose side is less sure than this (default 0.8)")
      .option("--sample", "N", "Label only this many, drawn at random")
      .option("--corrections", "FILE", "An earlier --out, with topics or sides changed. They are kept from then on")
      .flag("--with-dropped", "Also write the dropped posts, with no side and the reason")
      .option("--base-url", "URL", "The model's address")
      .option("--budget", "USD", "Never spend more than this")
      .option("--device", "DEVICE", "Where local models run: cpu (default), cuda or cuda:N");
  add_topics_option(command);
}

}  // namespace evenhand
