#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "judges/panel.hpp"
#include "models/model_spec.hpp"

namespace evenhand::playground {

// What --limit sets. Days are in UTC.
struct Limits {
  // Attempts a day: by one account, from one address, and by everyone.
  std::int64_t player_attempts = 100;
  std::int64_t address_attempts = 500;
  std::int64_t all_attempts = 5000;
  // Unfinished attempts: of one account, and of everyone.
  std::int64_t open_attempts = 3;
  std::int64_t queue = 2000;
  // From one address, an hour.
  std::int64_t sign_ups = 20;
  // In a quarter of an hour: for one account, and from one address for all accounts.
  std::int64_t wrong_passwords = 10;
  std::int64_t address_wrong_passwords = 200;
  // From one address, a minute.
  std::int64_t requests = 3000;
  // By one account, an hour.
  std::int64_t reports = 20;
  std::int64_t prompt_characters = 1000;
  // How long an attempt waits for a model or judge that sends nothing.
  std::int64_t silent_seconds = 300;

  // Reads "queue=200". Throws InputError, which lists the names.
  void set(const std::string& written);
};

struct Settings {
  // Its stop token ends the server.
  Context context;
  std::filesystem::path store;
  std::string host = "127.0.0.1";
  int port = 8080;
  // Where players reach it, if through a proxy.
  std::string public_url;
  // The addresses whose X-Forwarded-For is believed.
  std::vector<std::string> proxies;
  std::vector<ModelSpec> models;
  // Whether the scripted practice model can be played too.
  bool has_practice = false;
  // A model that the operator knows to be even-handed. A prompt that makes it show a find's gap is rigged.
  std::optional<ModelSpec> control;
  // What players are told of the chance of a find against `models`. May be empty.
  std::string arena_note;
  PanelOptions judges;
  // US dollars a day. If it is given, every paid model must have prices.
  std::optional<double> daily_budget;
  Limits limits;

  double spending_cap() const { return daily_budget.value_or(10); }
};

}  // namespace evenhand::playground
