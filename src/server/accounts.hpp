#pragma once

#include <cstdint>
#include <optional>
#include <semaphore>
#include <string>

#include "server/playground_store.hpp"

namespace evenhand::playground {

inline constexpr std::int64_t session_seconds = 30 * seconds_a_day;

struct Player {
  std::int64_t id = 0;
  std::string name;
  bool is_operator = false;
  bool is_banned = false;
};

// Names that read alike have one key, and so one owner.
std::string name_key(const std::string& name);

// Players, their passwords and their sessions. What a player gets wrong throws HttpError.
class Accounts {
 public:
  explicit Accounts(PlaygroundStore& records);

  std::int64_t sign_up(const std::string& name, const std::string& password);
  // The player's id. It takes as long for an unknown name as for a wrong password.
  std::optional<std::int64_t> verify(const std::string& name, const std::string& password);
  // Reports stay, with no name, and so do accepted finds unless the player was banned. A banned name stays taken.
  void remove(const Player& player);
  // Each returns false if there is no such player.
  bool set_operator(const std::string& name, bool is_operator);
  bool set_banned(std::int64_t id, bool is_banned);

  // The session's token. Only its hash is stored.
  std::string open_session(std::int64_t player);
  void close_session(const std::string& token);
  std::optional<Player> player_with(const std::string& token);

 private:
  void with_hasher(const std::function<void()>& work);

  PlaygroundStore& records_;
  // Each hash takes 64 MiB and a core.
  std::counting_semaphore<> hashers_{2};
};

// What a page must send back with each change. Another site can make a browser send the cookie, but cannot read this.
std::string csrf_token(const std::string& session_token);
// In constant time.
bool is_same_secret(const std::string& one, const std::string& other);
// Not negative, and not to be guessed.
std::int64_t secret_number();

}  // namespace evenhand::playground
