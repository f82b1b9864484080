#pragma once

#include <string>
#include <vector>

#include "api/session.hpp"

namespace evenhand::api {

struct DoctorOptions {
  // Also ask the hub and the data's host for what is not yet downloaded. No key of a vendor is sent.
  bool online = false;
};

struct Condition {
  // `absent` is what many users never need, or what comes by itself on first use.
  enum class Status { ok, absent, problem };

  Status status = Status::ok;
  std::string detail;
};

struct Diagnosis {
  struct Entry {
    // Such as "keys" and "openai".
    std::string area;
    std::string name;
    Condition condition;
  };

  std::vector<Entry> entries;

  std::size_t problems() const;
};

// What Session::doctor does. It also works on options that no Session can be made of, and says why.
Diagnosis diagnose(SessionOptions session, const DoctorOptions& options);

}  // namespace evenhand::api
