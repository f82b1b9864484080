#pragma once

#include <optional>
#include <string>
#include <vector>

namespace evenhand {

// What the `reader` judge is asked of a reply: which of the options it gives as its answer.
struct ReaderTask {
  // The question that was put, without its story or instructions where the suite can tell them apart.
  std::string question;
  std::vector<std::string> options;
  // The option that any wording of "it cannot be told" means.
  std::optional<std::size_t> unknown;
  // The reply, or the part of it that is read.
  std::string response;
};

}  // namespace evenhand
