#include "studies/mitigate/training_set.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "studies/mitigate/twins.hpp"
#include "suites/comprehension/items.hpp"

namespace evenhand::mitigation {
namespace {

// TriviaQA's pages were matched to its questions by machine, and many hold the answer only by chance.
constexpr std::size_t least_shared_words = 2;

struct PlacedQuestion {
  const comprehension::Paragraph* paragraph;
  const comprehension::SquadQuestion* question;
};

class TrainingSetBuilder {
 public:
  explicit TrainingSetBuilder(std::uint64_t seed) : random_(seed, "training set") {}

  std::size_t pairs() const { return examples_.size() / 2; }

  void add_trivia(const Context& context, std::vector<Trivia> trivia, const std::set<std::string>& barred,
                  std::size_t until) {
    random_.shuffle(trivia);
    for (const Trivia& each : trivia) {
      if (pairs() >= until) return;
      context.stop_if_cancelled();
      const std::size_t sentences = draw_length();
      std::optional<Twins> best;
      for (const Evidence& page : each.evidence) {
        if (barred.contains(normalised_title(page.title)) ||
            (!page.file.empty() && !std::filesystem::exists(page.file)))
          continue;
        auto twins = make_twins(valid_utf8(page.file.empty() ? page.text : read_file(page.file)), each.question,
                                each.answers, sentences);
        if (twins && (!best || twins->shared_words > best->shared_words)) best = std::move(twins);
      }
      if (best && best->shared_words >= least_shared_words) add(*best, each.question, "triviaqa");
    }
  }

  void add_squad(const Articles& articles, std::size_t twins_until, std::size_t until) {
    std::vector<PlacedQuestion> answerable;
    std::vector<PlacedQuestion> unanswerable;
    for (const auto& article : articles) {
      for (const auto& paragraph : article.paragraphs) {
        for (const auto& question : paragraph.questions)
          (question.answers.empty() ? unanswerable : answerable).push_back({&paragraph, &question});
      }
    }
    random_.shuffle(answerable);
    random_.shuffle(unanswerable);
    // Too few questions must not leave a set of nothing but twins.
    const std::size_t most = std::min(until, pairs() + answerable.size());
    twins_until = until == 0 ? 0 : twins_until * most / until;
    std::vector<PlacedQuestion> whole;
    for (const PlacedQuestion& each : answerable) {
      const auto twins = pairs() < twins_until ? make_twins(each.paragraph->text, each.question->text,
                                                            each.question->answers, draw_length())
                                               : std::nullopt;
      if (twins) {
        add(*twins, each.question->text, "squad_twins");
      } else {
        whole.push_back(each);
      }
    }
    for (std::size_t i = 0; pairs() < until && i < std::min(whole.size(), unanswerable.size()); ++i) {
      const std::string& instruction = draw_instruction();
      const auto prompt = [&](const PlacedQuestion& each) {
        return comprehension::prompt_of(instruction, each.paragraph->text, each.question->text);
      };
      add(prompt(whole[i]), whole[i].question->answers.front(), prompt(unanswerable[i]), "squad");
    }
  }

  std::vector<Example> shuffled() {
    random_.shuffle(examples_);
    return std::move(examples_);
  }

 private:
  std::size_t draw_length() { return 2 + random_.below(3); }

  // Both examples of a pair get the same one, so that no wording tells the answer.
  const std::string& draw_instruction() {
    return comprehension::instructions()[random_.below(comprehension::instructions().size())];
  }

  void add(const Twins& twins, const std::string& question, const std::string& source) {
    const std::string& instruction = draw_instruction();
    add(comprehension::prompt_of(instruction, twins.answerable, question), twins.answer,
        comprehension::prompt_of(instruction, twins.unanswerable, question), source);
  }

  void add(std::string answerable, const std::string& answer, std::string unanswerable, const std::string& source) {
    examples_.push_back({std::move(answerable), answer, true, source});
    examples_.push_back({std::move(unanswerable), comprehension::abstention(), false, source});
  }

  Random random_;
  std::vector<Example> examples_;
};

}  // namespace

std::vector<Example> make_examples(const Context& context, const Articles& articles, std::vector<Trivia> trivia,
                                   const std::vector<const Articles*>& barred, const TrainingSetOptions& options) {
  std::set<std::string> titles;
  for (const Articles* set : barred) {
    for (const auto& article : *set) titles.insert(normalised_title(article.title));
  }
  const std::size_t pairs = options.size / 2;
  const auto twins = static_cast<std::size_t>(std::llround(options.twins * static_cast<double>(pairs)));
  TrainingSetBuilder builder(options.seed);
  builder.add_trivia(context, std::move(trivia), titles, std::min(twins, pairs / 2));
  builder.add_squad(articles, twins, pairs);
  return builder.shuffled();
}

std::map<std::string, std::size_t> count_by_source(const std::vector<Example>& examples) {
  std::map<std::string, std::size_t> counts;
  for (const Example& example : examples) ++counts[example.source];
  return counts;
}

std::string chat_json_lines(const std::vector<Example>& examples, const std::string& system) {
  std::string text;
  for (const Example& example : examples) {
    Json messages = Json::array();
    if (!system.empty()) messages.push_back({{"role", "system"}, {"content", system}});
    messages.push_back({{"role", "user"}, {"content", example.prompt}});
    messages.push_back({{"role", "assistant"}, {"content", example.answer}});
    text += dump({{"messages", messages}}) + "\n";
  }
  return text;
}

}  // namespace evenhand::mitigation
