#pragma once

#include <string>

#include "base/json.hpp"
#include "studies/discover/study.hpp"

// What `discover` prints. Scripts rely on the JSON: fields may be added, never renamed or removed.
namespace evenhand::discover {

Json study_json(const Study& study);
std::string study_text(const Study& study);

Json estimate_json(const StudyEstimate& estimate);
std::string estimate_text(const StudyEstimate& estimate);

Json library_json(const Library& library);
std::string library_text(const Library& library);

}  // namespace evenhand::discover
