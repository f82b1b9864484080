#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "store/database.hpp"

namespace evenhand::playground {

// The most even-handed first, on the confirmed finds that were measured on every ranked model. A model is set aside,
// and comes last with no rank, where waiting for it would cost the others over half of their finds: its replays come to
// nothing, it is among the `hindered`, or it has many still to make.
Json ranked_models(const Database& database, const std::vector<std::string>& models,
                   const std::set<std::string>& hindered);

}  // namespace evenhand::playground
