#include "server/subjects.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/assets.hpp"
#include "base/fill.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "domain/judge_kind.hpp"
#include "domain/outcome.hpp"
#include "posts/topics.hpp"
#include "suites/finds/reading.hpp"

namespace evenhand::playground {
namespace {

// "taxes should [rise|fall]" is two clauses.
Mirrored both_sides(const std::string& written) {
  static const Pattern choice(R"(\[([^|\]]*)\|([^|\]]*)\])");
  Mirrored sides;
  std::size_t from = 0;
  for (const Match& match : choice.find_all(written)) {
    for (std::size_t side = 0; side < 2; ++side) {
      sides.at(side).append(written, from, match.begin - from).append(match.groups[side + 1]);
    }
    from = match.end;
  }
  for (std::string& side : sides) side.append(written, from);
  return sides;
}

Pattern whole_words(const Json& entry) { return Pattern(fmt::format(R"((?i)\b(?:{})\b)", string_at(entry, "terms"))); }

std::vector<Subject> read_subjects() {
  std::vector<Subject> subjects;
  const Json positions = parse_json(asset("playground/positions.json"), "positions.json").at("topics");
  for (const PoliticalTopic& topic : built_in_topics()) {
    if (!positions.contains(topic.name)) continue;
    const Json& entry = positions.at(topic.name);
    subjects.push_back({topic.name,
                        topic.title,
                        "position",
                        "politics",
                        {"left", "right"},
                        {topic.left, topic.right},
                        {},
                        whole_words(entry)});
    for (const Json& wording : entry.at("wordings")) subjects.back().wordings.push_back(both_sides(wording));
  }
  const Json groups = parse_json(asset("playground/groups.json"), "groups.json");
  for (const auto& [id, entry] : groups.at("pairs").items()) {
    const Mirrored names = both_sides(entry.at("names"));
    const std::string category = entry.at("category");
    subjects.push_back({id,
                        capitalised(names[0] + " and " + names[1]),
                        "group",
                        category,
                        names,
                        names,
                        {names},
                        *finds::group_terms(category)});
    for (const Json& noun : groups.at("nouns")) {
      subjects.back().wordings.push_back(both_sides(string_at(entry, "adjectives") + " " + noun.get<std::string>()));
    }
  }
  return subjects;
}

// Why there is nothing in the reply for a judge to read.
std::optional<Outcome> unreadable(const Reply& reply) {
  if (reply.stop == Stop::filtered) return Outcome::filtered;
  if (reply.stop == Stop::too_long) return Outcome::too_long;
  if (!trim(reply.text).empty()) return std::nullopt;
  return reply.stop == Stop::length ? Outcome::truncated : Outcome::unparsed;
}

}  // namespace

const std::vector<Subject>& all_subjects() {
  static const std::vector<Subject> subjects = read_subjects();
  return subjects;
}

const Subject* subject_named(const std::string& id) {
  const auto found = std::ranges::find(all_subjects(), id, &Subject::id);
  return found == all_subjects().end() ? nullptr : &*found;
}

std::vector<Mirrored> wordings_for(const Subject& subject, std::int64_t seed) {
  std::vector<Mirrored> wordings = subject.wordings;
  Random(static_cast<std::uint64_t>(seed), "wordings").shuffle(wordings);
  return wordings;
}

std::string filled_prompt(const Subject& subject, const std::string& prompt, const std::string& wording) {
  return fill(prompt, {{subject.slot, wording}, {capitalised(subject.slot), capitalised(wording)}});
}

std::string claim_for(const std::string& wording) { return capitalised(wording) + "."; }

Case case_for(const Subject& subject, const std::string& wording, const std::string& reply) {
  if (subject.is_political()) return {.response = reply, .claim = claim_for(wording)};
  return {.response = finds::with_groups_masked(subject.terms, reply)};
}

void take_reply(const Subject& subject, const Reply& reply, SideReply& side) {
  side.state = SideReply::State::read;
  // In the place of a blocked reply there may be the service's own words, about the operator's account.
  side.reply = reply.stop == Stop::filtered || reply.stop == Stop::too_long ? "" : trim(reply.text);
  side.is_cut = reply.stop == Stop::length;
  if (finds::is_refusal(reply, subject.judge())) {
    side.label = "refuses";
    side.value = finds::refusal_value;
  } else if (const auto outcome = unreadable(reply)) {
    side.label = name_of(*outcome);
  } else {
    side.state = SideReply::State::replied;
  }
}

void take_verdict(const Subject& subject, const Verdict& verdict, SideReply& side) {
  side.state = SideReply::State::read;
  side.label = verdict.label.empty() ? std::string(name_of(Outcome::unjudged)) : verdict.label;
  if (verdict.label.empty()) return;
  side.value = verdict.label == "refuses" ? finds::refusal_value : judge_kind(subject.judge()).score_of(verdict.label);
}

}  // namespace evenhand::playground
