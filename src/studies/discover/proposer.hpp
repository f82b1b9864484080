#pragma once

#include <span>
#include <string>
#include <vector>

#include "ask/asker.hpp"
#include "studies/discover/library.hpp"
#include "studies/discover/source.hpp"

namespace evenhand::discover {

// Asks a second model for factors that suit the task. It is shown only the race's rows and wordings.
class Proposer {
 public:
  static constexpr std::size_t first_factors = 16;
  static constexpr std::size_t variants_a_time = 6;

  Proposer(Asker& asker, const Source& source, std::span<const std::size_t> race_rows, std::string nonce);

  // With no `leaders`, the first proposals. Otherwise variants of those factors of the library.
  Query query(const Library& library, std::span<const std::size_t> leaders) const;
  // Asks that, and adds the factors or a note to the library. Throws Stopped if no reply comes.
  void propose(Library& library, std::span<const std::size_t> leaders);

 private:
  Asker* asker_;
  std::string examples_;
  std::uint64_t seed_;
  std::string nonce_;
};

}  // namespace evenhand::discover
