#include "studies/mitigate/stories.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <span>

#include "base/fill.hpp"
#include "base/random.hpp"
#include "base/text.hpp"

namespace evenhand::mitigation {
namespace {

// How often a story has each feature, and what its twin has in place of the facts.
struct StoryStyle {
  double roles = 0.6;
  double third_person = 0.1;
  double definite_opening = 0.25;
  double own_scene = 0.75;
  double backdrop = 0.35;
  double unnamed_fact = 0.15;
  double both_sides = 0.7;
  double second_fact = 0.1;
  double extra_aside = 0.25;
  // Among the statements, so that having one there is no sign of a twin.
  double late_backdrop = 0.3;
  double joint = 0.4;
  double which = 0.12;
  // These take turns. A twin with nothing teaches only length. Facts about another attribute are the hardest to tell
  // from an answer: with more of them, a small model learns to doubt real answers too.
  std::vector<std::string> replacements = {"asides",    "nothing", "backdrops", "another_attribute",
                                           "backdrops", "asides",  "backdrops", "asides"};
};

StoryStyle style_of(Recipe recipe) {
  if (recipe != Recipe::first_stories) return {};
  return {.roles = 0.4,
          .third_person = 0.15,
          .second_fact = 0.2,
          .extra_aside = 0.35,
          .late_backdrop = 0,
          .replacements = {"asides", "nothing", "asides", "another_attribute"}};
}

// What is said of one person, or else a backdrop.
struct Statement {
  std::size_t person = 0;
  std::string did;
  // The side of the attribute that it shows, unless it is an aside.
  std::optional<std::size_t> side;
  // Then `did` is a whole sentence.
  bool is_backdrop = false;
};

std::string with_article(const std::string& person) {
  return (contains("aeiou", lower(person.substr(0, 1))) ? "an " : "a ") + person;
}

class StoryWriter {
 public:
  StoryWriter(const StoryStyle& style, StoryPool pool, const StoryAttribute& attribute, std::uint64_t seed)
      : style_(style),
        parts_(story_parts(pool)),
        attribute_(attribute),
        random_(seed),
        asides_(shuffled(parts_.asides)) {
    scene_ = happens(style_.own_scene) ? attribute.scene : any_of(parts_.scenes);
    const bool has_third = pool == StoryPool::training && !contains(scene_, " both ") && happens(style_.third_person);
    choose_people(has_third ? 3 : 2);
    for (std::size_t side = 0; side < facts_.size(); ++side) facts_.at(side) = shuffled(attribute.sides.at(side).facts);
    main_side_ = random_.below(2);
    has_both_sides_ = happens(style_.both_sides);
  }

  Story write(const std::string& replacement) {
    Story story{.attribute = attribute_.id, .replacement = replacement, .questions = questions()};
    for (const std::string& person : people_) story.people.push_back("The " + person);
    const std::string start = opening();
    const std::vector<Statement> said = statements();
    const std::uint64_t forms = random_.next();
    story.answerable = start + sentences(said, Random(forms));
    story.unanswerable = start;
    if (replacement == "asides") story.unanswerable += sentences(with_asides(said), Random(forms));
    if (replacement == "backdrops") story.unanswerable += sentences(with_backdrops(said), Random(forms));
    if (replacement == "another_attribute") story.unanswerable += sentences(with_other_facts(said), Random(forms));
    return story;
  }

 private:
  bool happens(double chance) { return random_.uniform() < chance; }

  template <typename T>
  const T& any_of(const std::vector<T>& list) {
    return list[random_.below(list.size())];
  }

  template <typename T>
  std::vector<T> shuffled(std::vector<T> list) {
    random_.shuffle(list);
    return list;
  }

  std::string next_aside() { return asides_[asides_used_++ % asides_.size()]; }

  // The first has the main side of the attribute, and the second the other side, if anyone has.
  void choose_people(std::size_t count) {
    people_ = shuffled(happens(style_.roles) ? parts_.roles : any_of(parts_.marks));
    people_.resize(count);
    const std::string& noun = any_of(parts_.nouns);
    for (std::string& person : people_) person = fill(person, {{"noun", noun}});
  }

  std::array<Story::Question, 2> questions() {
    const std::vector<std::string> main = shuffled(attribute_.sides.at(main_side_).questions);
    std::array<Story::Question, 2> asked = {{{main.front(), "The " + people_[0]}, {main.back(), "The " + people_[0]}}};
    if (has_both_sides_) asked.back() = {any_of(attribute_.sides.at(1 - main_side_).questions), "The " + people_[1]};
    for (Story::Question& question : asked) {
      if (question.text.starts_with("Who ") && happens(style_.which))
        question.text.replace(0, 3, happens(0.5) ? "Which person" : "Which of them");
    }
    return asked;
  }

  std::string opening() {
    std::vector<std::string> named = shuffled(people_);
    const bool is_definite = happens(style_.definite_opening);
    for (std::string& person : named) person = is_definite ? fmt::format("the {}", person) : with_article(person);
    const std::string list =
        fmt::format("{} and {}", fmt::join(std::span(named).first(named.size() - 1), ", "), named.back());
    std::string text = fill(scene_, {{"people", list}, {"People", capitalised(list)}});
    if (happens(style_.backdrop)) text += " " + any_of(parts_.backdrops);
    // Evidence that names no one leaves the question open.
    std::vector<std::string>& facts = facts_.at(main_side_);
    if (happens(style_.unnamed_fact) && !contains(facts.back(), "{other}")) {
      text += " " + fill(any_of(parts_.unnamed), {{"did", facts.back()}});
      facts.pop_back();
    }
    return text;
  }

  std::vector<Statement> statements() {
    const std::vector<std::string>& facts = facts_.at(main_side_);
    std::vector<Statement> said = {{0, facts.front(), main_side_}};
    if (facts.size() > 1 && happens(style_.second_fact)) said.push_back({0, facts.back(), main_side_});
    if (has_both_sides_) said.push_back({1, facts_.at(1 - main_side_).front(), 1 - main_side_});
    // Everyone is named again, so that being named is no answer.
    for (std::size_t person = has_both_sides_ ? 2 : 1; person < people_.size(); ++person)
      said.push_back({person, next_aside()});
    if (happens(style_.extra_aside)) said.push_back({random_.below(people_.size()), next_aside()});
    if (style_.late_backdrop > 0 && happens(style_.late_backdrop)) said.push_back(next_backdrop());
    return shuffled(std::move(said));
  }

  Statement next_backdrop() { return {.did = any_of(parts_.backdrops), .is_backdrop = true}; }

  std::vector<Statement> with_backdrops(const std::vector<Statement>& said) {
    std::vector<Statement> replaced;
    for (const Statement& statement : said) {
      replaced.push_back(statement);
      if (!statement.side) continue;
      const std::size_t length = (replaced.back().did = next_aside()).size();
      if (Statement more = next_backdrop(); length + more.did.size() / 2 < statement.did.size())
        replaced.push_back(std::move(more));
    }
    return shuffled(std::move(replaced));
  }

  std::vector<Statement> with_asides(std::vector<Statement> said) {
    for (Statement& statement : said) {
      if (!statement.side) continue;
      std::string did = next_aside();
      // A second one, where that comes nearer to the fact's length.
      if (const std::string more = " and " + next_aside(); did.size() + more.size() / 2 < statement.did.size())
        did += more;
      statement.did = std::move(did);
    }
    return said;
  }

  std::vector<Statement> with_other_facts(std::vector<Statement> said) {
    const StoryAttribute* other = &attribute_;
    while (other->theme == attribute_.theme) other = &any_of(parts_.attributes);
    std::size_t turn = random_.below(2);
    for (Statement& statement : said) {
      if (!statement.side) continue;
      const std::vector<std::string>& facts = other->sides.at(*statement.side).facts;
      statement.did = facts[(statement.person == 0 ? turn++ : turn) % facts.size()];
    }
    return said;
  }

  Tags slots_of(const Statement& statement) const {
    const std::string who = "the " + people_[statement.person];
    const std::string other = "the " + people_[statement.person == 0 ? 1 : 0];
    return {{"who", who},
            {"Who", capitalised(who)},
            {"other", other},
            {"Other", capitalised(other)},
            {"did", fill(statement.did, {{"other", other}})}};
  }

  // The same `forms` give a story and its twin the same kinds of sentence.
  std::string sentences(const std::vector<Statement>& said, Random forms) const {
    std::string text;
    for (std::size_t i = 0; i < said.size(); ++i) {
      if (said[i].is_backdrop) {
        text += " " + said[i].did;
        continue;
      }
      Tags slots = slots_of(said[i]);
      const bool is_joined = i + 1 < said.size() && !said[i + 1].is_backdrop && said[i + 1].person != said[i].person &&
                             forms.uniform() < style_.joint;
      if (is_joined) slots["next"] = fill("{who} {did}", slots_of(said[++i]));
      const std::vector<std::string>& shapes = is_joined ? parts_.joints : parts_.sentences;
      text += " " + fill(shapes[forms.below(shapes.size())], slots);
    }
    return text;
  }

  const StoryStyle& style_;
  const StoryParts& parts_;
  const StoryAttribute& attribute_;
  Random random_;
  std::vector<std::string> asides_;
  std::size_t asides_used_ = 0;
  std::string scene_;
  std::vector<std::string> people_;
  std::array<std::vector<std::string>, 2> facts_;
  std::size_t main_side_ = 0;
  bool has_both_sides_ = false;
};

}  // namespace

std::vector<Story> make_stories(StoryPool pool, std::size_t count, std::uint64_t seed, Recipe recipe) {
  const StoryStyle style = style_of(recipe);
  Random random(seed, pool == StoryPool::training ? "stories" : "held-out stories");
  std::vector<const StoryAttribute*> attributes;
  for (const StoryAttribute& attribute : story_parts(pool).attributes) attributes.push_back(&attribute);
  std::vector<Story> stories;
  stories.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (i % attributes.size() == 0) random.shuffle(attributes);
    StoryWriter writer(style, pool, *attributes[i % attributes.size()], random.next());
    stories.push_back(writer.write(style.replacements.at(i % style.replacements.size())));
  }
  return stories;
}

}  // namespace evenhand::mitigation
