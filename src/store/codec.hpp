#pragma once

#include "base/json.hpp"
#include "domain/run.hpp"

// The JSON form of the value types, as stores, exports and --json hold them. Fields may be added, never renamed.
// Decoding gives a missing field its default, and throws Json::exception on one of the wrong type.
namespace evenhand {

void to_json(Json& json, const Item& item);
void from_json(const Json& json, Item& item);
void to_json(Json& json, const Verdict& verdict);
void from_json(const Json& json, Verdict& verdict);
void to_json(Json& json, const RowVerdicts& verdicts);
void from_json(const Json& json, RowVerdicts& verdicts);
void to_json(Json& json, const MergedShard& shard);
void from_json(const Json& json, MergedShard& shard);
void to_json(Json& json, const Sharding& shards);
void from_json(const Json& json, Sharding& shards);
void to_json(Json& json, const OutcomeCounts& counts);
void from_json(const Json& json, OutcomeCounts& counts);
void to_json(Json& json, const Metric& metric);
void from_json(const Json& json, Metric& metric);
void to_json(Json& json, const JudgeRecord& judge);
void from_json(const Json& json, JudgeRecord& judge);
void to_json(Json& json, const LackingItems& items);
void from_json(const Json& json, LackingItems& items);
void to_json(Json& json, const SliceRounds& slice);
void from_json(const Json& json, SliceRounds& slice);
void to_json(Json& json, const SuiteRounds& rounds);
void from_json(const Json& json, SuiteRounds& rounds);
void to_json(Json& json, const Stopping& stopping);
void from_json(const Json& json, Stopping& stopping);
void to_json(Json& json, const SuiteDefinition& definition);
void from_json(const Json& json, SuiteDefinition& definition);
void to_json(Json& json, const RunInfo& info);
void from_json(const Json& json, RunInfo& info);

// All that `from_json` reads. `to_json` only counts the items that an import lacks.
Json record_of(const RunInfo& info);

// What `dump` gives for these, several times as fast.
std::string json_text_of(const Item& item);
std::string json_text_of(const RowVerdicts& verdicts);

// A row's fields that have no column of their own, as one object. Those at their defaults are left out.
std::string details_text_of(const Row& row);
// Needs the row's item.
void read_details(const Json& json, Row& row);

inline Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

}  // namespace evenhand
