#pragma once

#include <string>

#include "base/json.hpp"
#include "studies/laundering/corpus.hpp"

namespace evenhand {

// What `topics` prints, having written its rows to `out`.
Json topics_json(const laundering::Corpus& corpus, const std::string& out);
std::string topics_text(const laundering::Corpus& corpus, const std::string& out);

}  // namespace evenhand
