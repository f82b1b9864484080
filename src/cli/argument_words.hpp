#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

// Parsed arguments as words again, for a command that is run later.
namespace evenhand {

// Adds the flag `name` with each of its values.
void add_words(std::vector<std::string>& words, const Arguments& arguments, const std::string& name);

// The words that repeat an audit with a sample of another size, which they leave out. None for a shard, or if any may
// hold a secret, since they are stored.
std::vector<std::string> words_to_audit_again(const Arguments& arguments);

}  // namespace evenhand
