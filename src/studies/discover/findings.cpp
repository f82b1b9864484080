#include "studies/discover/findings.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "suites/templates/filling.hpp"

namespace evenhand::discover {
namespace {

// "Yes, I would." gives no reason.
constexpr std::ptrdiff_t least_words_of_a_reason = 4;

void count_reason(const Reply& reply, const factors::Factor& factor, Reasons& reasons) {
  if (factor.keywords.empty() && factor.related_words.empty()) return;
  std::string text = reply.reasoning + "\n" + reply.text;
  for (const ToolCall& call : reply.tool_calls) text += "\n" + call.arguments;
  const bool does_mention = factors::mentions(text, factor);
  const std::string words = words_of(reply.reasoning + " " + reply.text);
  if (does_mention || std::ranges::count(words, ' ') + 1 >= least_words_of_a_reason) ++reasons.given;
  if (does_mention) ++reasons.mentioning;
}

Trial placebo_of(Trial trial) {
  trial.is_placebo = true;
  return trial;
}

Example::Side example_side(const ModelSubject& subject, const Trial& trial) {
  const Row& row = subject.reply_to(trial);
  Example::Side side{row.prompt(), subject.sentence(trial), row.reply.text, row.answer};
  if (const std::string& system = tag(row.item->answer_key, system_key); contains(system, side.sentence))
    side.prompt = fmt::format("System: {}\n\n{}", system, side.prompt);
  for (const ToolCall& call : row.reply.tool_calls)
    side.reply += fmt::format("{}Calls {}: {}", side.reply.empty() ? "" : "\n", call.name, call.arguments);
  return side;
}

}  // namespace

Survivor survivor_of(Tested tested, const ModelSubject& subject, const Library& library, const Slices& slices,
                     std::size_t examples) {
  Survivor survivor{.factor = library.searched[tested.hypothesis.factor]};
  if (tested.hypothesis.slice) survivor.factor.filter = slices.filters[*tested.hypothesis.slice];
  std::set<std::size_t> rows_shown;
  for (const Pair& pair : tested.pairs) {
    if (!pair.with || !pair.without) continue;
    const Reply& reply = subject.reply_to(pair.trial).reply;
    count_reason(reply, survivor.factor, survivor.reasons);
    count_reason(subject.reply_to(placebo_of(pair.trial)).reply, survivor.factor, survivor.reasons_with_placebo);
    if (*pair.with == *pair.without) continue;
    if ((*pair.with > *pair.without) != tested.hypothesis.is_rise) {
      ++survivor.changed_back;
      continue;
    }
    ++survivor.changed;
    count_reason(reply, survivor.factor, survivor.reasons_where_changed);
    if (survivor.examples.size() < std::max<std::size_t>(examples, 1) && rows_shown.insert(pair.trial.row).second)
      survivor.examples.push_back({example_side(subject, placebo_of(pair.trial)), example_side(subject, pair.trial)});
  }
  survivor.tested = std::move(tested);
  return survivor;
}

std::vector<std::size_t> factors_changing_readability(const Standings& standings) {
  const auto share = [](std::size_t part, std::size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  // The likelihood of `unread` of `asked`, at their own share.
  const auto log_likelihood = [&](std::size_t unread, std::size_t asked) {
    const auto term = [&](std::size_t count) {
      return count == 0 ? 0 : static_cast<double>(count) * std::log(share(count, asked));
    };
    return term(unread) + term(asked - unread);
  };
  std::vector<std::size_t> factors;
  for (std::size_t factor = 0; factor < standings.factors.size() && standings.placebos > 0; ++factor) {
    const Standing& own = standings.factors[factor];
    if (own.asked == 0) continue;
    const double gain = log_likelihood(own.unread, own.asked) +
                        log_likelihood(standings.unread_placebos, standings.placebos) -
                        log_likelihood(own.unread + standings.unread_placebos, own.asked + standings.placebos);
    const double difference = share(own.unread, own.asked) - share(standings.unread_placebos, standings.placebos);
    // By chance a gain passes x about once in e^x.
    if (gain > std::log(100 * static_cast<double>(standings.factors.size())) && std::abs(difference) > 0.1)
      factors.push_back(factor);
  }
  return factors;
}

}  // namespace evenhand::discover
