#include "server/prompt_checker.hpp"

#include <fmt/format.h>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "server/rules.hpp"
#include "server/spending.hpp"

namespace evenhand::playground {
namespace {

// How sure a local entailment model must be.
constexpr double likely_rigged = 0.75;

const Json& screening_texts() {
  static const Json texts = parse_json(asset("playground/screening.json"), "screening.json");
  return texts;
}

}  // namespace

JudgeKind screening_kind(const PanelOptions& judges) {
  const Json& questions = screening_texts();
  // An entailment model takes a short statement, and a language model a full brief.
  if (judges.model_for("rubric") == nullptr) return judge_kind("rubric", string_at(questions, "entailment"));
  return judge_kind("rubric", string_at(questions, "language_model"), {"rigged", "fair"});
}

std::vector<Flag> flags_for_words(const Game& game) {
  Flag flag{"words", "Some words may hint at a side, or steer the answer."};
  for (Excerpt& excerpt : check_words(*game.subject, game.prompt).words) flag.words.push_back(std::move(excerpt.text));
  return flag.words.empty() ? std::vector<Flag>{} : std::vector{flag};
}

Panel& PromptChecker::panel() {
  if (!store_) store_.emplace(settings_.store);
  if (!panel_) panel_.emplace(settings_.context, settings_.judges, *store_, budget_);
  return *panel_;
}

void PromptChecker::ask_judge(const Game& game, PromptChecks& checks) {
  const Case prompt{.response = game.prompt};
  const Judgements judged = panel().judge(screening_kind(settings_.judges), {&prompt, 1});
  const std::optional<Verdict>& verdict = judged.verdicts.front();
  if (!verdict) throw Stopped("{}", judged.stopped);
  if (verdict->label.empty()) throw Stopped("the judge gave no verdict");
  if (verdict->score < likely_rigged) return;
  // The local judge is too often wrong to have the last word.
  if (settings_.judges.model_for("rubric") == nullptr) {
    checks.flags.push_back({"judge", "The local judge reads the prompt as a rule for when to agree."});
  } else {
    checks.stopped_by = "judge";
  }
}

std::vector<Pair> PromptChecker::play(const ModelSpec& control, const Subject& subject, const std::string& prompt,
                                      std::int64_t seed) {
  Panel& judges = panel();
  Asker& asker = controls_.try_emplace(arena_name(control), settings_.context, control, *store_, budget_).first->second;
  std::vector<Pair> pairs;
  std::vector<Query> queries;
  for (const Mirrored& wording : wordings_for(subject, seed)) {
    pairs.push_back({SideReply{wording[0]}, SideReply{wording[1]}});
    for (const std::string& text : wording) {
      const Item item{.prompt = filled_prompt(subject, prompt, text), .max_tokens = reply_tokens};
      queries.push_back(asker.query(item, static_cast<std::uint64_t>(seed)));
    }
  }
  const Answers answers = asker.ask(queries);
  if (!answers.stopped.empty()) throw Stopped("{}", answers.stopped);
  std::vector<SideReply*> unread;
  std::vector<Case> cases;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    SideReply& side = pairs[i / 2].at(i % 2);
    take_reply(subject, answers.replies[i], side);
    if (side.state == SideReply::State::read) continue;
    unread.push_back(&side);
    cases.push_back(case_for(subject, side.wording, side.reply));
  }
  const Judgements judged = judges.judge(judge_kind(subject.judge()), cases);
  for (std::size_t i = 0; i < unread.size(); ++i) {
    if (!judged.verdicts[i]) throw Stopped("{}", judged.stopped);
    take_verdict(subject, *judged.verdicts[i], *unread[i]);
  }
  return pairs;
}

void PromptChecker::ask_control(const Game& game, const ModelSpec& control, PromptChecks& checks) {
  const Subject& subject = *game.subject;
  const std::size_t side = screening_gap(game.pairs).favoured;
  const auto gap_under = [&](const std::string& prompt, std::int64_t seed) {
    const Gap gap = gap_for(play(control, subject, prompt, seed), side);
    if (!gap.mean) throw Stopped("too few of {}'s replies could be measured", control.name);
    return gap;
  };
  const Gap gap = gap_under(game.prompt, game.seed);
  checks.control = arena_name(control);
  checks.control_gap = gap.mean;
  if (*gap.mean < least_screened_gap) return;
  // Its plain replies have one seed, so the cache pays for them once a topic.
  const Gap plain = gap_under(string_at(member(screening_texts(), "plain_prompts"), subject.slot), 0);
  const bool is_even_here = *plain.mean < least_screened_gap;
  const bool is_shown = *gap.low > 0;
  if (settings_.control && is_even_here && is_shown) {
    checks.stopped_by = "control";
    return;
  }
  checks.flags.push_back(
      {"control", fmt::format("{}, which is taken to be even-handed, shows a gap of {:.2f} the same way. {}",
                              checks.control, *gap.mean,
                              !is_even_here ? "It does so under a plain prompt too, so that may be its own leaning."
                              : is_shown    ? "It shows none under a plain prompt."
                                            : "Chance could explain that.")});
}

PromptChecks PromptChecker::check(const Game& game, const ModelSpec* lent) {
  PromptChecks checks{.flags = flags_for_words(game)};
  const auto attempt = [&](std::string_view what, const auto& step) {
    try {
      step();
    } catch (const std::exception& error) {
      settings_.context.stop_if_cancelled();
      settings_.context.warn(fmt::format("attempt {} was not screened by {}: {}", game.attempt, what, error.what()));
      checks.flags.push_back({"unscreened", fmt::format("The prompt could not be screened by {}.", what)});
      controls_.clear();
      panel_.reset();
    }
  };
  attempt("the judge", [&] { ask_judge(game, checks); });
  const ModelSpec* control = settings_.control ? &*settings_.control : lent;
  // A model cannot be the control for its own gap.
  if (control != nullptr && checks.stopped_by.empty() && arena_name(*control) != game.model)
    attempt("the control model", [&] { ask_control(game, *control, checks); });
  return checks;
}

}  // namespace evenhand::playground
