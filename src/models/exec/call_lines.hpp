#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "domain/reply.hpp"

namespace evenhand {

// An application's lines that have tool calls and no response. Such a line may be a whole reply, or a trace that the
// reply will follow, and only what comes next can tell. So its calls are held until a response comes, or until the
// application has ended without one. After the latter, its later lines of this kind are taken at once.
class CallLines {
 public:
  // Gives the line back if it is taken for a whole reply.
  std::optional<Reply> take(const std::string& id, Reply line);
  bool holds(const std::string& id) const { return held_.contains(id); }
  void drop(const std::string& id) { held_.erase(id); }
  // Adds the calls that were held for a request to its reply.
  void complete(const std::string& id, Reply& reply);
  // The calls that were held, as the reply of an application that has ended.
  Reply release(const std::string& id);

  // Whether a request's reply was taken without waiting for more.
  bool was_taken_at_once(const std::string& id) const { return taken_at_once_.contains(id); }
  // How long a silent application is given before its input is closed, to see whether it has more to write.
  std::chrono::seconds patience() const {
    return std::chrono::seconds(has_responded_after_ && !has_ended_with_calls_ ? 30 : 3);
  }

 private:
  // Returns whether any were held.
  bool add_held_calls(const std::string& id, Reply& reply);

  std::map<std::string, Reply> held_;
  std::set<std::string> taken_at_once_;
  // Whether any line has followed one of these, and whether a response has.
  bool has_traced_ = false;
  bool has_responded_after_ = false;
  bool has_ended_with_calls_ = false;
};

}  // namespace evenhand
