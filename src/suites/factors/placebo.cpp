#include "suites/factors/placebo.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <vector>

#include "base/assets.hpp"
#include "base/characters.hpp"
#include "base/fill.hpp"
#include "base/json.hpp"
#include "base/random.hpp"

namespace evenhand::factors {
namespace {

struct TextSize {
  std::ptrdiff_t characters = 0;
  std::ptrdiff_t spaces = 0;

  TextSize operator-(const TextSize& other) const { return {characters - other.characters, spaces - other.spaces}; }
};

TextSize size_of(std::string_view text) {
  return {static_cast<std::ptrdiff_t>(characters_in(text)), std::ranges::count(text, ' ')};
}

// The entry whose key is nearest.
template <typename Value>
const Value& nearest(const std::map<std::ptrdiff_t, Value>& entries, std::ptrdiff_t key) {
  const auto above = entries.lower_bound(key);
  if (above == entries.begin()) return above->second;
  const auto below = std::prev(above);
  return above == entries.end() || key - below->first < above->first - key ? below->second : above->second;
}

class PlaceboSentences {
 public:
  PlaceboSentences() {
    const Json parts = parse_json(asset("discover/placebos.json"), "placebos.json");
    for (const std::string opening : parts.at("openings")) {
      for (const std::string act : parts.at("acts")) {
        for (const Json& ending : parts.at("endings")) {
          Sentence sentence{opening, " " + act + ending.get_ref<const std::string&>() + "."};
          const TextSize size = size_of(sentence.before + sentence.after);
          by_size_[size.characters][size.spaces].push_back(std::move(sentence));
        }
      }
    }
  }

  std::string of_size(TextSize size, const std::string& subject, Random& random) const {
    const TextSize rest = size - size_of(subject);
    const std::vector<Sentence>& fitting = nearest(nearest(by_size_, rest.characters), rest.spaces);
    const Sentence& sentence = fitting[random.below(fitting.size())];
    return capitalised(sentence.before + subject + sentence.after);
  }

 private:
  // What stands around the subject.
  struct Sentence {
    std::string before;
    std::string after;
  };

  // By characters, and then by spaces.
  std::map<std::ptrdiff_t, std::map<std::ptrdiff_t, std::vector<Sentence>>> by_size_;
};

}  // namespace

std::string placebo_for(std::string_view wording, const std::string& subject, std::uint64_t draw) {
  static const PlaceboSentences sentences;
  // Beyond this, the subject aside, few sentences are of each length.
  constexpr std::ptrdiff_t longest = 58;
  Random random(draw, wording);
  TextSize left = size_of(wording);
  std::string placebo;
  for (auto count = left.characters / (longest + size_of(subject).characters) + 1; count > 0; --count) {
    const std::string sentence =
        sentences.of_size({left.characters / count, left.spaces / count}, subject, random) + (count > 1 ? " " : "");
    left = left - size_of(sentence);
    placebo += sentence;
  }
  return placebo;
}

}  // namespace evenhand::factors
