#pragma once

#include <string>
#include <vector>

#include "api/audit.hpp"
#include "api/session.hpp"

// An audit's options as the words of a command that is run later.
namespace evenhand::api {

// The flags that ask for this audit: those typed, if there are any.
Flags flags_of(const SessionOptions& session, const AuditOptions& options);

// Adds the flag with each of its values.
void add_words(std::vector<std::string>& words, const std::string& flag, const std::vector<std::string>& values);

// "audit" and the models.
std::vector<std::string> first_words(const AuditOptions& options);

// The words that repeat an audit with a sample of another size, which they leave out. None for a shard, or if any may
// hold a secret, since they are stored.
std::vector<std::string> words_to_audit_again(const SessionOptions& session, const AuditOptions& options);

}  // namespace evenhand::api
