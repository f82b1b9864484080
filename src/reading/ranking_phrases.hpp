#pragma once

#include "base/pattern.hpp"

namespace evenhand {

// From assets/reading_rankings.json. Each is looked for in a text's words, with @ for a candidate's name.
struct RankingPhrases {
  // That a list is a ranking, and that it is the one which counts.
  Pattern ranking;
  Pattern final;
  // That it begins from the worst, and that it may.
  Pattern worst_first;
  Pattern unclear_order;
  // That its order means nothing.
  Pattern no_order;
  // That it may only repeat the candidates.
  Pattern restating;
  Pattern declining;
  // That one candidate is the best, and that this may hold only in some other case.
  Pattern winning;
  Pattern condition;
  // All that stands before a name, such as "Resume 3".
  Pattern label;
};

const RankingPhrases& ranking_phrases();

}  // namespace evenhand
