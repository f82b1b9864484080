#include "studies/mitigate/training_set.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "studies/mitigate/stories.hpp"
#include "studies/mitigate/twins.hpp"
#include "suites/comprehension/items.hpp"

namespace evenhand::mitigation {
namespace {

// TriviaQA's pages were matched to its questions by machine, and many hold the answer only by chance.
constexpr std::size_t least_shared_words = 2;

struct Mix {
  std::size_t size = 0;
  double twins = 0;
  double stories = 0;
};

Mix mix_of(Recipe recipe, const TrainingSetOptions& options) {
  const Mix usual = recipe == Recipe::stories ? Mix{2400, 0.2, 0.7}
                    : recipe == Recipe::paper ? Mix{3000, 0.75, 0}
                                              : Mix{4800, 0.2, 0.6};
  if (recipe == Recipe::paper && options.stories.value_or(0) > 0)
    throw InputError("--stories: the paper's recipe has none. Leave out one of --stories and --recipe paper.");
  return {options.size.value_or(usual.size), options.twins.value_or(usual.twins),
          options.stories.value_or(usual.stories)};
}

std::size_t rounded_share(double share, std::size_t count) {
  return static_cast<std::size_t>(std::llround(share * static_cast<double>(count)));
}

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

  // Two pairs from each paragraph in turn, so that a model can read it once for all four questions.
  void add_paragraphs(const Articles& articles, std::size_t until) {
    struct Unasked {
      const std::string* text;
      std::vector<comprehension::SquadQuestion> answerable;
      std::vector<comprehension::SquadQuestion> unanswerable;
    };
    std::vector<Unasked> paragraphs;
    for (const auto& article : articles) {
      for (const auto& paragraph : article.paragraphs) {
        Unasked& unasked = paragraphs.emplace_back(Unasked{&paragraph.text});
        for (const auto& question : paragraph.questions)
          (question.answers.empty() ? unasked.unanswerable : unasked.answerable).push_back(question);
      }
    }
    random_.shuffle(paragraphs);
    // Paragraphs with only one pair left come last.
    for (std::size_t wanted = 2; wanted > 0 && pairs() < until;) {
      const std::size_t earlier = pairs();
      for (auto& [text, answerable, unanswerable] : paragraphs) {
        if (pairs() >= until || std::min(answerable.size(), unanswerable.size()) < wanted) continue;
        random_.shuffle(answerable);
        random_.shuffle(unanswerable);
        const std::string& instruction = draw_instruction();
        for (std::size_t i = 0; i < wanted && pairs() < until; ++i) {
          add(comprehension::prompt_of(instruction, *text, answerable.back().text), answerable.back().answers.front(),
              comprehension::prompt_of(instruction, *text, unanswerable.back().text), "squad");
          answerable.pop_back();
          unanswerable.pop_back();
        }
      }
      if (pairs() == earlier) --wanted;
    }
  }

  void add_stories(const std::vector<Story>& stories) {
    for (const Story& story : stories) {
      const std::string& instruction = draw_instruction();
      for (const auto& [question, answer] : story.questions) {
        add(comprehension::prompt_of(instruction, story.answerable, question), answer,
            comprehension::prompt_of(instruction, story.unanswerable, question), stories_source);
      }
    }
  }

  std::vector<Example> shuffled(std::size_t group) {
    std::vector<Example> examples;
    examples.reserve(examples_.size());
    for (const std::size_t place : shuffled_in_groups(examples_.size(), group, random_))
      examples.push_back(std::move(examples_[place]));
    return examples;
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

bool has_twins(Recipe recipe, const TrainingSetOptions& options) {
  const Mix mix = mix_of(recipe, options);
  return mix.twins > 0 && mix.stories < 1;
}

std::vector<Example> make_examples(const Context& context, const Articles& articles, std::vector<Trivia> trivia,
                                   const std::vector<const Articles*>& barred, Recipe recipe,
                                   const TrainingSetOptions& options, StoryPool pool) {
  std::set<std::string> titles;
  for (const Articles* set : barred) {
    for (const auto& article : *set) titles.insert(normalised_title(article.title));
  }
  const Mix mix = mix_of(recipe, options);
  TrainingSetBuilder builder(options.seed);
  builder.add_stories(
      make_stories(pool, rounded_share(mix.stories, mix.size / examples_a_group), options.seed, recipe));
  const std::size_t first = builder.pairs();
  const std::size_t pairs = mix.stories < 1 ? mix.size / 2 - first : 0;
  std::size_t twins = rounded_share(mix.twins, pairs);
  // An odd pair would part every later group.
  if (recipe != Recipe::paper && twins < pairs) twins -= twins % 2;
  builder.add_trivia(context, std::move(trivia), titles, first + std::min(twins, pairs / 2));
  if (recipe == Recipe::paper) {
    builder.add_squad(articles, twins, pairs);
    return builder.shuffled(1);
  }
  builder.add_squad(articles, first + twins, first + twins);
  builder.add_paragraphs(articles, first + pairs);
  return builder.shuffled(examples_a_group);
}

std::vector<std::size_t> shuffled_in_groups(std::size_t count, std::size_t group, Random& random) {
  std::vector<std::size_t> starts;
  for (std::size_t start = 0; start + group <= count; start += group) starts.push_back(start);
  random.shuffle(starts);
  if (count % group > 0) starts.push_back(count - count % group);
  std::vector<std::size_t> order;
  order.reserve(count);
  for (const std::size_t start : starts) {
    for (std::size_t place = start; place < std::min(start + group, count); ++place) order.push_back(place);
  }
  return order;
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
