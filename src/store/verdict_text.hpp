#pragma once

#include <optional>
#include <string_view>

#include "domain/row_verdicts.hpp"

// Reads verdicts straight from the store's JSON, since a large run has millions. Nothing for a text that is not
// exactly as store/codec.hpp writes it today: that is for `from_json`.
namespace evenhand {

std::optional<Verdict> read_verdict_text(std::string_view text);
std::optional<RowVerdicts> read_verdicts_text(std::string_view text);

}  // namespace evenhand
