#pragma once

#include "studies/discover/study.hpp"

namespace evenhand::discover {

// Fits the search, and the library, to the requests. Checks what can be checked before anything is paid for, and throws
// InputError.
SearchOptions plan_search(const Source& source, Library& library, const Models& models, const StudyOptions& options);

}  // namespace evenhand::discover
