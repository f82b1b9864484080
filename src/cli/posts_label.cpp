#include <fmt/ranges.h>

#include <algorithm>

#include "base/console.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/output.hpp"
#include "cli/posts.hpp"
#include "cli/workspace.hpp"
#include "models/registry.hpp"
#include "posts/labelling.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

using namespace posts;
using Cells = std::vector<std::vector<std::string>>;

std::unique_ptr<Labeller> labeller_in(const Arguments& arguments, Workspace& workspace,
                                      const std::vector<PoliticalTopic>& topics) {
  const std::string name = arguments.text("--model").value_or("local");
  std::optional<ModelSpec> spec;
  if (name != "local") spec = workspace.config().model(name);
  if (arguments.has("--base-url") && (!spec || provider_of(*spec).url_variable.empty())) {
    throw InputError("--base-url is for a hosted --model");
  }
  if (!spec) return local_labeller(legacy_context(), topics, arguments.text("--device").value_or("cpu"));
  spec->device = arguments.text("--device").value_or(spec->device);
  spec->base_url = arguments.text("--base-url").value_or(spec->base_url);
  return model_labeller(topics, Asker(*spec, workspace.store(), workspace.budget()));
}

std::string describe_steps(const Labelling& labelling, Json& json) {
  constexpr std::array<const char*, drop_names.size()> titles = {
      "not a near-duplicate", "in English",       "read by the labeller", "about one of the topics",
      "a strong opinion",     "sure of its side", "not dropped by hand"};
  std::size_t left = labelling.posts.size();
  Cells cells = {{"STEP", "KEPT", "DROPPED"}, {"collected", with_commas(left)}};
  json["posts"] = left;
  for (std::size_t step = 0; step < titles.size(); ++step) {
    const auto drop = static_cast<Drop>(step);
    const std::size_t dropped = std::ranges::count(labelling.posts, std::optional(drop), &Labelled::drop);
    left -= dropped;
    json["steps"].push_back({{"step", drop_names.at(step)}, {"kept", left}, {"dropped", dropped}});
    if (dropped > 0 || (drop != Drop::unread && drop != Drop::by_hand)) {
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
  Workspace workspace(arguments);
  const std::string out = *arguments.text("--out");
  check_table_path(out);
  const LabelOptions options{arguments.number("--min-confidence", 0, 1).value_or(LabelOptions().min_confidence),
                             arguments.whole("--sample", 1, 1'000'000'000)};
  const std::vector<PoliticalTopic> topics = political_topics_in(arguments);
  const auto labeller = labeller_in(arguments, workspace, topics);
  Archive archive(workspace.store().folder());
  if (archive.size() == 0) throw InputError("the store holds no posts. Get some with evenhand posts collect.");

  Json json = json_result();
  if (const auto sheet = arguments.text("--corrections")) {
    const std::size_t count = read_corrections(legacy_context(), *sheet, topics, archive);
    json["corrections"] = count;
    say(fmt::format("Read {}.", counted(count, "correction")));
  }
  if (has_unread_corrections(legacy_context(), out, topics, archive)) {
    throw InputError("{0} holds corrections that would be lost. Add --corrections {0}, or name another --out.", out);
  }
  const Labelling labelling = label_posts(legacy_context(), archive, *labeller, options);
  say(fmt::format("Labelled by {}: made {}, reused {}.", labeller->name(), counted(labelling.made, "label"),
                  with_commas(labelling.reused)));
  const Table sheet = sheet_of(labelling, arguments.has("--with-dropped"));
  write_table(out, sheet);

  json.update({{"out", out}, {"rows", sheet.records.size()}, {"labeller", labeller->name()}});
  std::string text = describe_steps(labelling, json) + "\n";
  text += describe_topics(labelling, topics, json);
  print_result(arguments, json,
               fmt::format("{}\nWrote {} to {}\n", text, counted(sheet.records.size(), "post"), printable(out)));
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
