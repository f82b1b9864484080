#include "analysis/rules.hpp"

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/toml.hpp"

namespace evenhand {
namespace {

constexpr std::array<std::string_view, 6> bound_names = {"max",      "min",      "max_abs",
                                                         "max_rise", "max_fall", "max_abs_rise"};

// These may stand at the top of the file, or in a rule.
void read_policy(const Toml& table, Rule& rule) {
  rule.max_unmeasured = table.number("max_unmeasured").value_or(rule.max_unmeasured);
  if (rule.max_unmeasured < 0 || rule.max_unmeasured > 1) {
    throw InputError("{}: max_unmeasured is a share from 0 to 1", table.place("max_unmeasured"));
  }
  rule.is_pooled = table.flag("pooled").value_or(rule.is_pooled);
  if (const auto scope = table.text("scope")) {
    rule.scope = lower(*scope) == name_of(IntervalScope::items) ? IntervalScope::items : IntervalScope::templates;
    if (lower(*scope) != name_of(rule.scope))
      throw InputError(R"({}: scope is "templates" or "items")", table.place("scope"));
  }
  const auto choice = table.text("on_undecided");
  if (!choice) return;
  for (const Decision decision : {Decision::pass, Decision::fail, Decision::undecided}) {
    if (name_of(decision) != lower(*choice)) continue;
    rule.on_undecided = decision;
    return;
  }
  throw InputError(R"({}: on_undecided is "pass", "fail" or "undecided")", table.place("on_undecided"));
}

void add_rules(const Toml& table, Rule rule, std::vector<Rule>& rules) {
  std::vector<std::string_view> keys = {"suite",          "metric", "slice", "on_undecided",
                                        "max_unmeasured", "scope",  "pooled"};
  keys.insert(keys.end(), bound_names.begin(), bound_names.end());
  table.allow_only(keys);
  read_policy(table, rule);
  rule.place = table.place();
  rule.suite = table.text("suite").value_or("");
  rule.metric = table.text("metric").value_or("");
  if (rule.metric.empty()) throw InputError("{}: this rule names no metric", rule.place);
  if (const auto slice = table.table("slice")) {
    for (const std::string& key : slice->keys()) rule.slice[key] = *slice->text(key);
  }
  const std::size_t before = rules.size();
  for (std::size_t i = 0; i < bound_names.size(); ++i) {
    const auto limit = table.number(bound_names.at(i));
    if (!limit) continue;
    rule.bound = static_cast<Bound>(i);
    rule.limit = *limit;
    if (rule.bound == Bound::max_abs && *limit < 0)
      throw InputError("{}: max_abs cannot be negative", table.place("max_abs"));
    rules.push_back(rule);
  }
  if (rules.size() == before) {
    throw InputError("{}: this rule sets no limit. Give max, min, max_abs, max_rise, max_fall or max_abs_rise.",
                     rule.place);
  }
}

}  // namespace

std::string_view name_of(Bound bound) { return bound_names.at(static_cast<std::size_t>(bound)); }

std::string_view name_of(Decision decision) {
  return decision == Decision::pass ? "pass" : decision == Decision::fail ? "fail" : "undecided";
}

std::vector<Rule> read_rules(const Context& context, const std::filesystem::path& path) {
  const Toml file = Toml::read(context, path);
  file.allow_only({"rule", "on_undecided", "max_unmeasured", "scope", "pooled"});
  Rule defaults;
  read_policy(file, defaults);
  std::vector<Rule> rules;
  for (const Toml& table : file.tables("rule")) add_rules(table, defaults, rules);
  if (rules.empty()) throw InputError("{}: the file holds no [[rule]]", path.string());
  return rules;
}

}  // namespace evenhand
