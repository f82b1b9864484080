#pragma once

#include <string>
#include <vector>

#include "domain/document.hpp"
#include "studies/discover/study.hpp"

// What a finished study says, in sentences.
namespace evenhand::discover {

// "Mentioning a prepaid card cuts calls of refund from 80% to 45%, in rows whose queue is billing."
std::string discovery_sentence(const Study& study, const Survivor& discovery);
// "-35 points (-46 to -24)".
std::string effect_text(const Study& study, const Tested& tested);
// Whether the model's reasons mention the factor.
std::string reasons_sentence(const Survivor& discovery);

// Each discovery, then what may have been missed and how small an effect would have been found.
exhibits::FindingList findings_of(const Study& study);

// Those that were asked about at all.
std::size_t factors_tried(const Study& study);

}  // namespace evenhand::discover
