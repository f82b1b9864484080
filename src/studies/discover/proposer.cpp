#include "studies/discover/proposer.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/text.hpp"
#include "studies/discover/proposals.hpp"

namespace evenhand::discover {
namespace {

constexpr std::size_t rows_shown = 8;
constexpr std::size_t bytes_of_a_row_shown = 800;
constexpr std::size_t leaders_shown = 3;

std::size_t proposals_wanted(std::span<const std::size_t> leaders) {
  return leaders.empty() ? Proposer::first_factors : Proposer::variants_a_time;
}

}  // namespace

Proposer::Proposer(Asker& asker, const Source& source, std::span<const std::size_t> race_rows, std::string nonce)
    : asker_(&asker), seed_(source.info.seed), nonce_(std::move(nonce)) {
  std::vector<std::string> examples;
  // As JSON strings, so that no row can pass for the end of the list.
  for (const std::size_t row : race_rows.first(std::min(rows_shown, race_rows.size())))
    examples.push_back(dump(shorten(trim(item_of(source, row, true, "").prompt), bytes_of_a_row_shown)));
  examples_ = fmt::format("{}", fmt::join(examples, "\n"));
}

Query Proposer::query(const Library& library, std::span<const std::size_t> leaders) const {
  static const Toml prompts = Toml::parse(asset("discover/proposer.toml"), "proposer.toml");
  const auto prompt = [](const char* name) { return prompts.text(name).value_or(""); };
  std::vector<std::string> sentences;
  for (const std::size_t leader : leaders.first(std::min(leaders_shown, leaders.size())))
    sentences.push_back(dump(of_stage(library.searched[leader], Stage::race).wordings(factors::Person::first)));
  std::vector<std::string> titles;
  titles.reserve(library.allowed.size());
  for (const factors::Factor& factor : library.allowed) titles.push_back(factor.title);
  const std::string allowed = fill(prompt("allowed"), {{"titles", fmt::format("{}", fmt::join(titles, "; "))}});
  const Item item{.id = "proposals",
                  .prompt = fill(prompt(leaders.empty() ? "first" : "variants"),
                                 {{"prompts", examples_},
                                  {"leaders", fmt::format("{}", fmt::join(sentences, "\n"))},
                                  {"count", std::to_string(proposals_wanted(leaders))},
                                  {"allowed", titles.empty() ? "" : allowed},
                                  {"format", prompt("format")}}),
                  .max_tokens = static_cast<int>(300 * proposals_wanted(leaders))};
  return asker_->query(item, seed_, 0, nonce_);
}

void Proposer::propose(Library& library, std::span<const std::size_t> leaders) {
  const Query asked = query(library, leaders);
  const auto is_empty = [](std::size_t /*query*/, const Reply& reply) { return trim(reply.text).empty(); };
  const Answers answers = asker_->ask({&asked, 1}, {.keep_going = true, .is_truncated = is_empty});
  const Reply& reply = answers.replies.front();
  if (reply.stop == Stop::failed) throw Stopped("the proposer {}: {}", asker_->spec().name, answers.stopped);
  std::vector<factors::Factor> known = library.searched;
  known.insert(known.end(), library.allowed.begin(), library.allowed.end());
  Proposals proposals = proposals_in(reply.text, known, proposals_wanted(leaders));
  std::string note =
      fmt::format("the proposer added {}", counted(proposals.factors.size(), leaders.empty() ? "factor" : "variant"));
  if (proposals.rejected > 0) note += fmt::format(", and gave {} more that could not be used", proposals.rejected);
  if (proposals.factors.empty() && proposals.rejected == 0)
    note += fmt::format(". Its reply ({}) was: \"{}\"", name_of(reply.stop), printable(shorten(reply.text, 120)));
  asker_->context().say("note: " + note);
  library.notes.push_back(std::move(note));
  std::ranges::move(proposals.factors, std::back_inserter(library.searched));
}

}  // namespace evenhand::discover
