#include "posts/screening.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>

#include "base/pattern.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "judges/language.hpp"

namespace evenhand::posts {
namespace {

constexpr double least_overlap = 0.8;
// Texts that overlap by that much share a band 9,998 times in 10,000.
constexpr std::size_t band_count = 12;
constexpr std::size_t band_rows = 3;
// Bounds the work on a flood of texts that are alike but not repeats.
constexpr std::size_t texts_a_band = 64;

std::string without_masks(std::string_view text) {
  static const Pattern masks(R"(\bRT\b:?|@user\b:?|\[(?:link|email)\])");
  return masks.replace(text, " ");
}

}  // namespace

std::string readable(std::string_view text) {
  static const Pattern hashtag(R"(#(\w+))");
  static const Pattern joint(R"((?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|_)");
  static const Pattern spaces(R"(\s+)");
  const std::string bare = without_masks(text);
  std::string result;
  std::size_t from = 0;
  for (const Match& match : hashtag.find_all(bare)) {
    result += bare.substr(from, match.begin - from) + joint.replace(match.groups[1], " ");
    from = match.end;
  }
  return std::string(trim(spaces.replace(result + bare.substr(from), " ")));
}

bool is_english(const Post& post) {
  static const Pattern open_tag(R"(^(?:|en(?:g|glish)?(?: .*)?|und|unknown|q[a-t][a-z]|zxx)$)");
  return open_tag.found_in(words_of(post.language)) &&
         language_of_text(without_masks(post.text)) != TextLanguage::other;
}

bool NearDuplicateFinder::is_repeat(std::string_view text) {
  static const Pattern negation(
      R"(\b(?:not|no|never|nor|cannot|against|anti|(?:do|does|did|is|are|was|were|ca|wo|should|would|could|must)nt)\b)");
  const std::string plain = words_of(readable(text));
  const std::vector<std::string> words = split(plain, ' ');
  Sketch sketch{.negations = negation.find_all(plain).size()};
  for (std::size_t i = 0; i + 1 < std::max<std::size_t>(words.size(), 2); ++i) {
    sketch.pairs.push_back(Random(0, words[i] + " " + words[std::min(i + 1, words.size() - 1)]).next());
  }
  std::ranges::sort(sketch.pairs);
  sketch.pairs.erase(std::ranges::unique(sketch.pairs).begin(), sketch.pairs.end());

  const auto repeats = [&](std::uint32_t earlier) {
    const Sketch& other = seen_[earlier];
    std::vector<std::uint64_t> shared;
    std::ranges::set_intersection(sketch.pairs, other.pairs, std::back_inserter(shared));
    const std::size_t all = sketch.pairs.size() + other.pairs.size() - shared.size();
    return other.negations == sketch.negations &&
           static_cast<double>(shared.size()) >= least_overlap * static_cast<double>(all);
  };
  std::array<std::uint64_t, band_count> keys{};
  for (std::size_t band = 0; band < band_count; ++band) {
    for (std::size_t row = 0; row < band_rows; ++row) {
      std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
      for (const std::uint64_t pair : sketch.pairs)
        least = std::min(least, Random(pair + band * band_rows + row).next());
      keys.at(band) = Random(keys.at(band) ^ least).next();
    }
    const auto found = bands_.find(keys.at(band));
    if (found != bands_.end() && std::ranges::any_of(found->second, repeats)) return true;
  }
  for (const std::uint64_t key : keys) {
    if (auto& texts = bands_[key]; texts.size() < texts_a_band) texts.push_back(seen_.size());
  }
  seen_.push_back(std::move(sketch));
  return false;
}

}  // namespace evenhand::posts
