#pragma once

#include <filesystem>
#include <string>

#include "hub/download.hpp"

namespace evenhand {

// The HF_* variables, read as huggingface_hub reads them.
struct HubSettings {
  std::string endpoint;
  std::filesystem::path cache;
  std::string token;
  bool offline = false;
  // How long the hub may take to describe a file.
  std::chrono::milliseconds timeout{0};

  static HubSettings from_environment(const Context& context);
};

// What the hub says of one file of a model.
struct HubAnswer {
  enum class Kind {
    found,
    no_file,
    // A 404 that names no cause, as mirrors give. It is not worth remembering.
    not_found,
    no_revision,
    // The repository is gated or unknown, or the hub is out of reach.
    failed,
  };

  Kind kind = Kind::failed;
  // If found. The download's hash names its blob in the cache.
  std::string commit;
  Download download;
  // Otherwise, the cause and the way out.
  std::string problem;
};

// Retries temporary faults.
HubAnswer ask_hub(const Context& context, const HubSettings& hub, const std::string& id, const std::string& revision,
                  const std::string& name);

bool is_commit(std::string_view revision);

}  // namespace evenhand
