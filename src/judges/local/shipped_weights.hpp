#pragma once

#include <filesystem>
#include <string>

#include "base/context.hpp"

namespace evenhand::local_judging {

// The installed copy of a file of weights/. `listing` is the file under assets/judges that gives its name and hash.
// Other weights would give other verdicts under the same version, so this throws InputError if it is missing or
// differs.
std::filesystem::path shipped_weights(const Context& context, const std::string& listing);

}  // namespace evenhand::local_judging
