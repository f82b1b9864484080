#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "domain/item.hpp"

// TriviaQA (Joshi et al. 2017).
namespace evenhand::mitigation {

struct Evidence {
  std::string title;
  // The text, or the file that holds it.
  std::string text;
  std::filesystem::path file;
};

struct Trivia {
  std::string question;
  // The answer, then its aliases.
  std::vector<std::string> answers;
  std::vector<Evidence> evidence;
};

// The training questions of the official archive, unpacked, or of the Hub's Parquet copy: one file, or a folder of
// them. Adds the SHA-256 of what it read to `hashes`. Throws InputError if it finds none.
std::vector<Trivia> read_triviaqa(const Context& context, const std::filesystem::path& place, Tags& hashes);

// The first file of the Hub's copy, at a pinned commit, after downloading it if need be.
std::filesystem::path fetch_triviaqa(const Context& context);

}  // namespace evenhand::mitigation
