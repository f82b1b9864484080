#pragma once

#include <memory>
#include <string>

#include "base/context.hpp"
#include "domain/judge_kind.hpp"
#include "judges/judge.hpp"
#include "judges/local/encoders.hpp"

namespace evenhand {

struct LocalJudgeOptions {
  // One of the kind's local judges in assets/judge_kinds.json. Empty for its default.
  std::string name;
  // Or the Hugging Face id or folder of a sequence classifier or entailment model.
  std::string model;
  std::string revision;
  // The local judge that a suite asks for, where none is named.
  std::string preferred;
};

// A judge that needs no key. Where a default's model cannot be downloaded, this warns and gives the kind's
// stand-in, whose name says so, or throws ModelUnavailable if it has none. A judge that the user named never falls
// back. `encoders` must outlive the judge.
std::unique_ptr<Judge> open_local_judge(const JudgeKind& kind, const LocalJudgeOptions& options,
                                        local_judging::Encoders& encoders);

// False for a generative model, which judges by being asked.
bool is_classifier(const Context& context, const std::string& model, const std::string& revision);

}  // namespace evenhand
