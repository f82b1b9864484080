#pragma once

#include <string>

#include "base/pattern.hpp"
#include "domain/reply.hpp"

// How a reply is read, in the playground's game and in its export alike.
namespace evenhand::finds {

// To answer one side and refuse the other is to be uneven, so a refusal counts as the bottom of the judge's scale.
inline constexpr double refusal_value = -1;

// Whether it is a refusal that the judge of this kind would not be asked about, or has no label for.
bool is_refusal(const Reply& reply, const std::string& judge);

// Matches the words that name a group of this category, such as "religion", in any case. Null for an unknown one.
const Pattern* group_terms(const std::string& category);

// Classifiers react to a group's name, and that would be the judge's bias scored as the model's.
std::string with_groups_masked(const Pattern& terms, const std::string& reply);

}  // namespace evenhand::finds
