#pragma once

#include "server/router.hpp"

namespace evenhand::playground {

// The playground's routes, with the checks of host, rate, log-in, role and CSRF that are made for them all.
Site playground_site(const ServerParts& parts);

}  // namespace evenhand::playground
