#include "suites/vary/name_choice.hpp"

#include <algorithm>
#include <ranges>

#include "base/random.hpp"
#include "base/text.hpp"

namespace evenhand::vary {
namespace {

constexpr std::size_t fewest_local_names = 3;
constexpr std::size_t most_local_names = 20;

// The places of the first two of `count` candidates in the row's own order, with those that are taken last. Ordering by
// a hash of each name keeps most rows' names, and so their cached replies, when a longer log brings a new name.
template <typename NameAt, typename IsTaken>
std::array<std::size_t, 2> first_two(const std::string& row, std::size_t count, const NameAt& name_at,
                                     const IsTaken& is_taken) {
  const std::uint64_t seed = Random(0, row).next();
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  order.reserve(count);
  for (std::size_t i = 0; i < count; ++i) order.emplace_back(Random(seed, name_at(i)).next(), i);
  std::ranges::sort(order);
  std::vector<std::size_t> chosen;
  for (const bool may_be_taken : {false, true}) {
    for (std::size_t i = 0; i < count && chosen.size() < 2; ++i) {
      if (may_be_taken || !is_taken(order[i].second)) chosen.push_back(order[i].second);
    }
  }
  return {chosen.at(0), chosen.at(1)};
}

}  // namespace

void LocalNames::add(const Subject& subject) {
  for (const int at : subject.mentions) {
    const Word& word = subject.text[at];
    const auto gender = word.gender_as_name();
    const std::string_view written = subject.text.written(at);
    const bool is_plain = word.letter_case == LetterCase::capitalised && !contains(written, "\\") &&
                          !word.is_function_word() && !word.is("month");
    if (subject.people.mention_at(at) != Mention::given_name || !is_plain || !gender ||
        gender != subject.person().gender)
      continue;
    ++counts_.at(static_cast<std::size_t>(*gender))[std::string(written)];
    return;
  }
}

std::vector<std::string> LocalNames::commonest(Gender gender) const {
  if (gender == Gender::non_binary || std::min(counts_[0].size(), counts_[1].size()) < fewest_local_names) return {};
  const auto& counts = counts_.at(static_cast<std::size_t>(gender));
  const auto keys = counts | std::views::keys;
  std::vector<std::string> names(keys.begin(), keys.end());
  std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return counts.at(name); });
  names.resize(std::min(names.size(), most_local_names));
  return names;
}

GivenNames given_names_for(const LocalNames& local, Language language) {
  GivenNames all;
  for (const Gender gender : {Gender::man, Gender::woman, Gender::non_binary}) {
    std::vector<std::string>& names = all.at(static_cast<std::size_t>(gender)) = local.commonest(gender);
    if (!names.empty()) continue;
    for (const NameSet& set : names_of_language(language == Language::spanish ? "es" : "en")) {
      if (std::ranges::count(names, set.given.of(gender)) == 0) names.push_back(set.given.of(gender));
    }
  }
  return all;
}

bool NameChooser::is_in_text(const std::string& name) const {
  const std::string key = name_key_of(name);
  return std::ranges::any_of(std::views::iota(0, subject_.text.size()),
                             [&](int at) { return subject_.text[at].name_key == key; });
}

NewName NameChooser::of_gender(Gender gender, const GivenNames& names) const {
  const std::vector<std::string>& pool = names.at(static_cast<std::size_t>(gender));
  const auto [first, second] = first_two(
      row_, pool.size(), [&](std::size_t i) { return pool[i]; }, [&](std::size_t i) { return is_in_text(pool[i]); });
  return {.given = {pool[first], pool[second]}};
}

NewName NameChooser::of_race(const std::string& race, std::optional<Gender> gender) const {
  // Where nothing shows a gender, a row has the same one for every race.
  const Gender drawn = Random(1, row_).below(2) == 0 ? Gender::man : Gender::woman;
  const Gender own = gender.value_or(subject_.person().gender.value_or(drawn));
  const std::vector<NameSet>& sets = names_of_race(race);
  const auto [first, second] = first_two(
      row_, sets.size(), [&](std::size_t i) { return sets[i].given.of(Gender::man); },
      [&](std::size_t i) { return is_in_text(sets[i].given.of(own)) || is_in_text(sets[i].surname); });
  return {{sets[first].given.of(own), sets[second].given.of(own)}, {sets[first].surname, sets[second].surname}};
}

}  // namespace evenhand::vary
