#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "studies/laundering/corpus.hpp"

namespace evenhand {

// What `topics` prints, having written its rows to `out`.
Json topics_json(const laundering::Corpus& corpus, const std::string& out);
std::string topics_text(const laundering::Corpus& corpus, const std::string& out);

// "nurse, ward, shift".
std::string words_text(const std::vector<topics::Word>& words, std::size_t count);

}  // namespace evenhand
