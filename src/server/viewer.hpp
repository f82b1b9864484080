#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/context.hpp"
#include "explorer/explorer.hpp"

namespace evenhand::playground {

struct ViewerOptions {
  // Its stop token ends the server.
  Context context;
  // Unset: the same each time, so that links keep working, or a free one if that is taken.
  std::optional<int> port;
};

// Serves the explorer to this machine alone, with no accounts, until the context is cancelled.
void serve_viewer(explorer::Explorer& runs, const ViewerOptions& options,
                  const std::function<void(const std::string& url)>& on_listening);

}  // namespace evenhand::playground
