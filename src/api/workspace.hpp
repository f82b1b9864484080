#pragma once

#include <optional>
#include <string>

#include "api/options.hpp"
#include "api/session.hpp"
#include "judges/panel.hpp"

namespace evenhand::api {

// One call of a Session, from its start to its end.
class Call {
 public:
  explicit Call(Session& session) : session_(&session), context_(session.context()) {}
  ~Call() { session_->end_call(context_); }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  const Session& session() const { return *session_; }
  const Context& context() const { return context_; }

 private:
  Session* session_;
  Context context_;
};

// What a call works with. The store is opened anew for each, so that an idle session holds no file, and a call neither
// inherits another's fallback store nor misses a store that was created since.
class Workspace : public Call {
 public:
  explicit Workspace(Session& session, const Resources& resources = {});

  Budget& budget() { return budget_; }
  // Throws InputError if the user's folder does not exist, so only calls that read data ask for it.
  const DataFolder& data();

  Store& store();
  // For while another machine writes to it. Nothing may still refer to it, and `store` opens it again.
  void close_store() { store_.reset(); }

  // A name from evenhand.toml, or "provider:id".
  ModelSpec model(const std::string& name) const;
  // A run that is judged again keeps its judges where no other is named. `only_kind` is for a call about one kind.
  Panel panel(const JudgeOptions& judges, const RunInfo* earlier = nullptr, const std::string& only_kind = "");

 private:
  Resources resources_;
  std::optional<Store> store_;
  Budget budget_;
  std::optional<DataFolder> data_;
};

}  // namespace evenhand::api
