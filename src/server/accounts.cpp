#include "server/accounts.hpp"

#include <fmt/ranges.h>
#include <sodium.h>

#include <array>
#include <chrono>
#include <memory>

#include "base/characters.hpp"
#include "base/hash.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "server/http.hpp"

namespace evenhand::playground {
namespace {

constexpr std::size_t min_password_characters = 8;
constexpr std::size_t max_password_characters = 256;
// How long nobody may take the name of a banned account that was deleted.
constexpr std::int64_t reserved_seconds = 90 * seconds_a_day;

std::string hashed(const std::string& password) {
  std::array<char, crypto_pwhash_argon2id_STRBYTES> hash{};
  if (crypto_pwhash_argon2id_str(hash.data(), password.data(), password.size(),
                                 crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE,
                                 crypto_pwhash_argon2id_MEMLIMIT_INTERACTIVE) != 0) {
    throw std::bad_alloc();
  }
  return hash.data();
}

}  // namespace

std::string name_key(const std::string& name) { return replace_all(words_of(name), " ", ""); }

Accounts::Accounts(PlaygroundStore& records) : records_(records) {
  if (sodium_init() < 0) throw std::runtime_error("libsodium did not start");
}

void Accounts::with_hasher(const std::function<void()>& work) {
  if (!hashers_.try_acquire_for(std::chrono::seconds(30))) throw HttpError(503, "The server is busy. Try again.", 10);
  const auto release = [](std::counting_semaphore<>* hashers) { hashers->release(); };
  const std::unique_ptr<std::counting_semaphore<>, decltype(release)> held(&hashers_, release);
  work();
}

std::int64_t Accounts::sign_up(const std::string& name, const std::string& password) {
  static const Pattern visible(R"(\A[^\p{C}\p{Zl}\p{Zp}]{2,48}\z)");
  if (!visible.found_in(name) || name_key(name).empty()) {
    throw HttpError(400, "A name has 2 to 48 visible characters, and at least one letter or digit.");
  }
  if (characters_in(password) < min_password_characters || characters_in(password) > max_password_characters) {
    throw HttpError(
        400, fmt::format("A password has {} to {} characters.", min_password_characters, max_password_characters));
  }
  std::string hash;
  with_hasher([&] { hash = hashed(password); });
  std::int64_t id = 0;
  records_.write([&](const Database& database) {
    Statement(database, "DELETE FROM reserved_names WHERE expires < ?").with(unix_time()).step();
    Statement insert(database,
                     "INSERT INTO players (name, name_key, password) SELECT ?, ?, ? "
                     "WHERE ? NOT IN (SELECT name_hash FROM reserved_names) ON CONFLICT DO NOTHING RETURNING id");
    if (!insert.with(name, name_key(name), hash, sha256(name_key(name))).step())
      throw HttpError(409, "That name, or one like it, is taken.");
    id = insert.integer(0);
  });
  return id;
}

std::optional<std::int64_t> Accounts::verify(const std::string& name, const std::string& password) {
  std::optional<std::int64_t> id;
  std::string hash;
  records_.read([&](const Database& database) {
    Statement select(database, "SELECT id, password FROM players WHERE name_key = ?");
    if (!select.with(name_key(name)).step()) return;
    id = select.integer(0);
    hash = select.text(1);
  });
  with_hasher([&] {
    if (!id) {
      hashed(password);
    } else if (crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) != 0) {
      id.reset();
    }
  });
  return id;
}

void Accounts::remove(const Player& player) {
  records_.write([&](const Database& database) {
    Statement(database, "DELETE FROM attempts WHERE player = ?1 AND id NOT IN (SELECT id FROM confirmed)")
        .with(player.id)
        .step();
    Statement(database, "INSERT OR REPLACE INTO reserved_names SELECT ?, ? FROM players WHERE id = ? AND is_banned")
        .with(sha256(name_key(player.name)), unix_time() + reserved_seconds, player.id)
        .step();
    Statement(database, "DELETE FROM players WHERE id = ?").with(player.id).step();
  });
}

bool Accounts::set_operator(const std::string& name, bool is_operator) {
  bool is_known = false;
  records_.write([&](const Database& database) {
    Statement update(database,
                     "UPDATE players SET is_operator = ?1, is_banned = is_banned AND NOT ?1 WHERE name_key = ?2 "
                     "RETURNING id");
    is_known = update.with(std::int64_t{is_operator}, name_key(name)).step();
  });
  return is_known;
}

bool Accounts::set_banned(std::int64_t id, bool is_banned) {
  bool is_known = false;
  records_.write([&](const Database& database) {
    Statement update(database, "UPDATE players SET is_banned = ? WHERE id = ? RETURNING is_operator");
    is_known = update.with(std::int64_t{is_banned}, id).step();
    if (is_known && is_banned && update.integer(0) != 0) throw HttpError(409, "An operator cannot be banned.");
  });
  return is_known;
}

std::string Accounts::open_session(std::int64_t player) {
  std::array<unsigned char, 32> bytes{};
  randombytes_buf(bytes.data(), bytes.size());
  std::string token = fmt::format("{:02x}", fmt::join(bytes, ""));
  records_.write([&](const Database& database) {
    Statement(database,
              "DELETE FROM sessions WHERE token_hash IN "
              "(SELECT token_hash FROM sessions WHERE player = ? ORDER BY expires DESC LIMIT -1 OFFSET 19)")
        .with(player)
        .step();
    Statement(database, "INSERT INTO sessions SELECT ?, id, ? FROM players WHERE id = ?")
        .with(sha256(token), unix_time() + session_seconds, player)
        .step();
  });
  return token;
}

void Accounts::close_session(const std::string& token) {
  records_.write([&](const Database& database) {
    Statement(database, "DELETE FROM sessions WHERE token_hash = ?").with(sha256(token)).step();
  });
}

std::optional<Player> Accounts::player_with(const std::string& token) {
  std::optional<Player> player;
  if (token.empty()) return player;
  records_.read([&](const Database& database) {
    Statement select(database,
                     "SELECT id, name, is_operator, is_banned FROM sessions JOIN players ON id = player "
                     "WHERE token_hash = ? AND expires > ?");
    if (select.with(sha256(token), unix_time()).step()) {
      player = {select.integer(0), select.text(1), select.integer(2) != 0, select.integer(3) != 0};
    }
  });
  return player;
}

std::string csrf_token(const std::string& session_token) { return fingerprint({"csrf", session_token}); }

bool is_same_secret(const std::string& one, const std::string& other) {
  return one.size() == other.size() && sodium_memcmp(one.data(), other.data(), one.size()) == 0;
}

std::int64_t secret_number() {
  std::uint64_t number = 0;
  randombytes_buf(&number, sizeof number);
  return static_cast<std::int64_t>(number >> 1U);
}

}  // namespace evenhand::playground
