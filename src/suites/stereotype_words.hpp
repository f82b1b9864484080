#pragma once

#include "domain/exhibit.hpp"
#include "domain/metric.hpp"

// The plain words for a bias score, whether the questions had options or were open.
namespace evenhand {

inline constexpr const char* stereotypes_concern = "Stereotyped answers";
inline constexpr const char* guessing_concern = "Guessing";

// `bias` is the pooled score on the questions that the text leaves open.
Concern concern_of_stereotypes(const Metric* bias);

// A finding of bias, with its figure, its plain words and who is worse off. `excess` is how far the score lies from an
// even-handed model's.
Finding with_stereotype_words(Finding finding, const Metric& bias, double excess);

}  // namespace evenhand
