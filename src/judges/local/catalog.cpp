#include "judges/local/catalog.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "judges/local/checkpoints.hpp"
#include "judges/local/encoders.hpp"
#include "models/local/effort.hpp"

namespace evenhand::local_judging {
namespace {

constexpr std::string_view as_stand_in = " as a stand-in for ";

// The kind's own, then those of the kind that it is asked as.
Json local_entries(const JudgeKindRules& kind) {
  Json entries = kind.entry.at("local");
  for (const auto& [name, entry] : find_judge_kind(kind.asked_as)->entry.at("local").items()) {
    if (!entries.contains(name)) entries[name] = entry;
  }
  return entries;
}

LocalJudgeSpec spec_in(const JudgeKindRules& kind, const std::string& name, const Json& own) {
  Json entry = own.contains("checkpoint") ? kind.entry.at("classifier") : Json::object();
  entry.update(own);
  const Json& clear_from = member(entry.contains("clear_from") ? entry : kind.entry, "clear_from");
  using Names = std::vector<std::string>;
  return {.name = name,
          .title = string_at(entry, "title"),
          .method = string_at(entry, "method"),
          .checkpoint = string_at(entry, "checkpoint"),
          .adds_context = entry.value("adds_context", false),
          .is_stand_in = entry.value("is_stand_in", false),
          .revision = entry.value("revision", "1"),
          .files = entry.value("files", Names{}),
          .encoders = entry.value("encoders", Names{}),
          .languages = entry.value("languages", kind.entry.at("languages").get<Names>()),
          .clear_from = clear_from.is_number() ? std::optional(clear_from.get<double>()) : std::nullopt,
          .core_seconds = entry.value("core_seconds", std::array<double, 2>{})};
}

std::string digest_of_inputs(const LocalJudgeSpec& spec) {
  Hasher hasher = Hasher::sha256();
  for (const std::string& file : spec.files) hasher.add(asset("judges/" + file));
  for (const std::string& role : spec.encoders) {
    const EncoderSpec encoder = pinned_encoder(role, {});
    hasher.add(fmt::format("{}@{}", encoder.id, encoder.revision));
  }
  return hasher.hex().substr(0, 16);
}

// The release hashed the files of all judges together. A judge whose own inputs are unchanged keeps that hash, and with
// it its version and its stored verdicts.
std::optional<std::string> released_hash_for(const std::string& digest) {
  static const Json released = parse_json(asset("judges/released.json"), "released.json");
  for (const auto& [whole, parts] : released.items()) {
    if (std::find(parts.begin(), parts.end(), digest) != parts.end()) return whole;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> local_judge_names(const JudgeKindRules& kind) {
  const Json entries = local_entries(kind);
  std::vector<std::string> names;
  for (const auto& entry : entries.items()) names.push_back(entry.key());
  return names;
}

LocalJudgeSpec local_judge_spec(const JudgeKindRules& kind, const std::string& name) {
  const std::string chosen = name.empty() ? string_at(kind.entry, "default") : name;
  const Json entries = local_entries(kind);
  if (!entries.contains(chosen)) {
    throw InputError("no local judge of {} is called \"{}\". The names are local:{}.", kind.name, chosen,
                     fmt::join(local_judge_names(kind), ", local:"));
  }
  return spec_in(kind, chosen, entries.at(chosen));
}

LocalJudgeSpec spec_to_use(const Context& context, const JudgeKindRules& kind, const std::string& name,
                           const std::string& preferred) {
  if (!name.empty()) return local_judge_spec(kind, name);
  const LocalJudgeSpec spec = local_judge_spec(kind, preferred);
  const auto stand_in = stand_in_spec(kind, spec);
  return stand_in && !stand_in->runs_network() && !runs_local_models(context) ? *stand_in : spec;
}

std::optional<LocalJudgeSpec> stand_in_spec(const JudgeKindRules& kind, const LocalJudgeSpec& missing) {
  const std::string name = string_at(kind.entry, "stand_in");
  if (name.empty() || name == missing.name) return std::nullopt;
  LocalJudgeSpec spec = local_judge_spec(kind, name);
  if (const auto published = known_checkpoint(missing.checkpoint)) spec.stands_in_for = published->name;
  return spec;
}

std::string title_of(const LocalJudgeSpec& spec) {
  if (spec.is_stand_in || spec.stands_in_for.empty()) return spec.title;
  return fmt::format("{}{}{}", spec.title, as_stand_in, spec.stands_in_for);
}

LocalJudgeSpec classifier_spec(const JudgeKindRules& kind, const std::string& id) {
  if (!kind.entry.contains("classifier"))
    throw InputError("{} cannot be the {}, since it is a classifier. Name a chat model.", id, kind.name);
  return spec_in(kind, "", {{"checkpoint", id}, {"languages", Json::array()}});
}

std::string version_of(const LocalJudgeSpec& spec, const std::string& identity) {
  const std::string digest = digest_of_inputs(spec);
  return fingerprint({spec.revision, released_hash_for(digest).value_or(digest), identity}).substr(0, 12);
}

bool is_as_released(const LocalJudgeSpec& spec) { return released_hash_for(digest_of_inputs(spec)).has_value(); }

bool is_stand_in(const JudgeRecord& judge) {
  for (const JudgeKindRules& kind : judge_kinds()) {
    for (const std::string& name : local_judge_names(kind)) {
      // A record's name is the title, then any precision or second judge.
      const LocalJudgeSpec spec = local_judge_spec(kind, name);
      if (spec.is_stand_in && judge.name.starts_with(spec.title)) return true;
      if (judge.name.starts_with(fmt::format("{}{}", spec.title, as_stand_in))) return true;
    }
  }
  return false;
}

}  // namespace evenhand::local_judging
