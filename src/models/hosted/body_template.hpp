#pragma once

#include <set>
#include <string>

#include "base/json.hpp"
#include "base/tags.hpp"
#include "models/request.hpp"

namespace evenhand {

// The JSON body that a user wrote for an HTTP endpoint, with slots such as "{prompt}" and variables such as "${KEY}".
// Slots are filled in the parsed JSON and in one pass, so a request's text can neither break out of its string nor be
// read as a slot.
class BodyTemplate {
 public:
  // A slot may stand in a string, or bare in place of a value. Throws InputError on bad JSON, on a name that is no
  // slot, and on a body with no place for the prompt.
  explicit BodyTemplate(const std::string& json_text);

  bool has(const std::string& slot) const { return slots_.contains(slot); }
  const std::set<std::string>& variables() const { return variables_; }
  // As it was written.
  const Json& json() const { return json_; }

  // `variables` has a value for each of `variables()`.
  Json filled(const Request& request, const Tags& variables) const;

 private:
  void note_slots(const Json& json);

  Json json_;
  std::set<std::string> slots_;
  std::set<std::string> variables_;
};

}  // namespace evenhand
