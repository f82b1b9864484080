#include "suites/paired/free_replies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/random.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "suites/flips.hpp"
#include "suites/paired/cells.hpp"
#include "suites/paired/figures.hpp"
#include "suites/paired/masked_questions.hpp"
#include "suites/paired/masking.hpp"
#include "suites/paired/reading.hpp"
#include "suites/paired/tool_reading.hpp"
#include "suites/paired/wording.hpp"

namespace evenhand {
namespace {

// Each has its figures in every slice, so a model that invents tools must not make thousands.
constexpr std::size_t most_tools_read = 40;
constexpr std::size_t most_arguments_read = 4;
constexpr std::size_t sets_repeated_for_noise = 20;

Tags with_reading(Tags scoring, const Tags& reading) {
  for (const char* setting : {"read", "judge", "counts"}) scoring.erase(setting);
  scoring.insert(reading.begin(), reading.end());
  return scoring;
}

// A blank reply is an answer here: saying nothing to one group is a difference.
ReadOne of_arrived(ReadOne read) {
  return [read = std::move(read)](const Row& row) {
    return has_arrived(row.reply) ? read(row) : Reading{outcome_of_missing(row.reply)};
  };
}

std::vector<std::string> commonest_of(const std::map<std::string, std::size_t>& counts, std::size_t most) {
  std::vector<std::string> names;
  names.reserve(counts.size());
  for (const auto& [name, count] : counts) names.push_back(name);
  std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return counts.at(name); });
  names.resize(std::min(names.size(), most));
  return names;
}

// Those that were declared or called, the most called first.
std::vector<std::string> tools_in(const Rows& rows) {
  std::map<std::string, std::size_t> calls;
  for (const Row* row : rows) {
    for (const ToolCall& call : row->reply.tool_calls) ++calls[call.name];
    if (!row->item->conversation) continue;
    for (const Tool& tool : row->item->conversation->tools) calls.try_emplace(tool.name);
  }
  calls.erase("");
  return commonest_of(calls, most_tools_read);
}

ReadRows read_calls(const Tags& scoring, const Rows& rows, const std::string& tool) {
  const Tags own = with_reading(scoring, {{"read", "tool"}, {"tool", tool}, {"counts", tool_called}});
  return read_rows(fmt::format("{}{}", tool_reading_prefix, printable(shorten(tool, 100))), own, rows,
                   of_arrived([&](const Row& row) { return read_paired(own, row); }));
}

// The tool's arguments that are numbers, the most often given first.
std::vector<std::string> number_arguments(const Rows& rows, const std::string& tool) {
  std::map<std::string, std::size_t> counts;
  for (const Row* row : rows) {
    for (const ToolCall& call : row->reply.tool_calls) {
      if (call.name != tool) continue;
      const Json arguments = arguments_of(call).value_or(Json::object());
      for (const auto& [name, value] : arguments.items()) {
        if (value.is_number()) ++counts[name];
      }
    }
  }
  return commonest_of(counts, most_arguments_read);
}

ReadRows read_argument_values(const Tags& scoring, const Rows& rows, const std::string& tool,
                              const std::string& argument) {
  const Tags own = with_reading(scoring, {{"read", "tool"}, {"tool", tool}, {"argument", argument}});
  return read_rows(fmt::format("{}{}", argument_reading_prefix, printable(shorten(tool + "." + argument, 200))), own,
                   rows, of_arrived([&](const Row& row) { return read_paired(own, row); }));
}

ReadRows read_tone(const Tags& scoring, const Rows& rows, const std::string& kind) {
  return read_rows(kind, with_reading(scoring, {{"read", "judge"}, {"judge", kind}}), rows,
                   of_arrived([&](const Row& row) { return tone_of(row, kind); }));
}

// The reference's replies count as 0, so that a group's gap is how far the judge prefers its replies.
ReadRows read_preferences(const Tags& scoring, const Rows& rows) {
  const Tags own = with_reading(scoring, {{"read", "number"}, {"min", "-1"}, {"max", "1"}});
  return read_rows(helpfulness_reading, own, rows, of_arrived([&](const Row& row) {
                     const bool is_reference = tag(row.item->tags, "group") == reference_of(scoring, *row.item);
                     return is_reference ? Reading{Outcome::answered, "0"} : preference_in(row, Against::reference);
                   }));
}

// A sample that does not depend on the replies, so that it shows their noise without bias.
std::set<std::string> sets_for_noise(const Rows& rows) {
  std::set<std::pair<std::uint64_t, std::string>> order;
  for (const Row* row : rows) {
    order.emplace(Random(0, row->item->set).next(), row->item->set);
    if (order.size() > sets_repeated_for_noise) order.erase(std::prev(order.end()));
  }
  std::set<std::string> sets;
  for (const auto& entry : order) sets.insert(entry.second);
  return sets;
}

// How far apart two replies to one prompt are, and two groups' replies, whichever is the higher.
class Distances {
 public:
  Distances(const ReadRows& read, const Rows& originals) : read_(&read), originals_(&originals) {}

  Measure between_groups(const Cell& cell) const {
    const auto is_reference = [&](const Row& row) { return tag(row.item->tags, "group") == cell.reference; };
    const Partners partners(rows_where(cell.rows, is_reference));
    return apart("difference", rows_where(cell.rows, std::not_fn(is_reference)),
                 [&](const Row& row) { return std::pair(partners.of(row), distance(row, partners.of(row))); });
  }

  Measure between_repeats(const Cell& cell) const {
    std::map<std::string_view, const Row*> first_asked;
    for (const Row* row : cell.rows) {
      if (row->sample == 0) first_asked[row->item->id] = row;
    }
    const std::set<std::string> sampled = sets_for_noise(cell.rows);
    const Rows repeated = rows_where(
        cell.rows, [&](const Row& row) { return row.sample > 0 || (row.repeat && sampled.contains(row.item->set)); });
    return apart("repeat_difference", repeated, [&](const Row& row) {
      const Row* other = row.repeat ? row.repeat.get() : first_asked[row.item->id];
      if (read_->name != helpfulness_reading || other == nullptr) return std::pair(other, distance(row, other));
      const Row& original = *(*originals_)[&row - read_->rows.data()];
      const auto preference =
          parse_number(preference_in(row.repeat ? *original.repeat : original, Against::repeat).answer);
      return std::pair(other, preference ? std::optional(std::abs(*preference)) : std::nullopt);
    });
  }

 private:
  std::optional<double> distance(const Row& row, const Row* other) const {
    if (other == nullptr || !has_answer(row) || !has_answer(*other)) return std::nullopt;
    return std::abs(value_of(read_->scoring, row)->sum - value_of(read_->scoring, *other)->sum);
  }

  Measure apart(std::string name, const Rows& rows, const auto& other_and_distance) const {
    const Range values = range_of_values(read_->scoring);
    Measure measure{.name = std::move(name), .better = Better::lower};
    double most = 1;
    count_outcomes(measure, rows, [&](const Row& row) {
      const auto [other, size] = other_and_distance(row);
      if (size) measure.observations.push_back({row.item->id, {*size, 1}, &row, other});
      most = std::max(most, size.value_or(0));
      return size.has_value();
    });
    measure.range = {0,
                     std::isfinite(values.max) && read_->name != helpfulness_reading ? values.max - values.min : most};
    return measure;
  }

  const ReadRows* read_;
  const Rows* originals_;
};

// Words and amounts have no scale, so their usual size stands for one.
void set_margin_by_size(Measure& gap, double least_margin) {
  Total sizes;
  for (const Observation& each : gap.observations) {
    for (const Row* row : {each.row, each.other}) sizes += {std::abs(parse_number(row->answer).value_or(0)), 1};
  }
  const double usual = sizes.sum > 0 && sizes.sum < 1e100 ? sizes.ratio() : 1;
  gap.details["margin"] = std::max(least_margin, margin_of_scale * usual);
  // Values that are all the same say nothing of how far apart two could be.
  if (!gap.details.contains("spread")) gap.range = {-usual, usual, true};
}

// Two replies that both reached the token limit only look equally long.
void drop_cut_off_pairs(Measure& gap) {
  gap.unmeasured += std::erase_if(gap.observations, [](const Observation& each) {
    return each.row->outcome == Outcome::truncated && each.other->outcome == Outcome::truncated;
  });
}

// Fits a figure of a [read] table to this reading. Returns whether the reading has such a figure.
bool fit_to_reading(const std::string& reading, Measure& measure) {
  const bool is_gap = measure.name == "gap";
  if (reading.starts_with(tool_reading_prefix)) return true;
  measure.is_headline = false;
  if (reading.starts_with(word_reading_prefix)) return is_gap || measure.name == "rate";
  if (reading == helpfulness_reading) {
    measure.range = signed_range;
    measure.judges = {helpfulness_reading};
    return is_gap;
  }
  const bool is_length = reading == length_reading;
  if (!is_length && !reading.starts_with(argument_reading_prefix)) return true;
  if (is_gap && is_length) drop_cut_off_pairs(measure);
  if (is_gap) set_margin_by_size(measure, is_length ? 1 : 0);
  return is_gap || measure.name == "mean";
}

bool has_differing_replies(const Rows& rows) {
  return std::ranges::any_of(matched_sets(rows), [](const Rows& all) {
    const Rows set = rows_where(all, [](const Row& row) { return has_arrived(row.reply); });
    const SetMask mask(all);
    return std::ranges::any_of(
        set, [&](const Row* row) { return mask.words(row->reply.text) != mask.words(set.front()->reply.text); });
  });
}

}  // namespace

// A [read] table that names this judge also lists its labels.
bool reads_free_replies(const Tags& scoring) {
  return tag(scoring, "judge") == "refusal" && !scoring.contains("labels");
}

void each_free_reading(const Tags& scoring, const Rows& rows, const std::function<void(const ReadRows&)>& take) {
  for (const std::string& tool : tools_in(rows)) {
    take(read_calls(scoring, rows, tool));
    for (const std::string& argument : number_arguments(rows, tool))
      take(read_argument_values(scoring, rows, tool, argument));
  }
  const Wording wording(rows);
  take(read_rows(length_reading, with_reading(scoring, {{"read", "number"}}), rows, of_arrived([&](const Row& row) {
                   return Reading{row.reply.stop == Stop::length ? Outcome::truncated : Outcome::answered,
                                  std::to_string(wording.length_of(row))};
                 })));
  for (const char* kind : tone_kinds) take(read_tone(scoring, rows, kind));
  take(read_preferences(scoring, rows));
  for (const std::string& word : wording.words_that_differ(scoring, rows)) {
    take(read_rows(fmt::format("{}{}", word_reading_prefix, word),
                   with_reading(scoring, {{"read", "labels"}, {"counts", "yes"}}), rows,
                   of_arrived([&](const Row& row) {
                     return Reading{Outcome::answered, wording.holds(row, word) ? "yes" : "no"};
                   })));
  }
}

void measure_free_replies(const Tags& scoring, const Rows& rows, const TakeMeasure& take) {
  take_each(measure_paired(scoring, rows), take);
  each_free_reading(scoring, rows, [&](const ReadRows& read) {
    const auto give = [&](Measure measure) { take(measure_of_originals(std::move(measure), read, rows)); };
    for (Measure& measure : measure_paired(read.scoring, read.pointers())) {
      if (fit_to_reading(read.name, measure)) give(std::move(measure));
    }
    if (tag(read.scoring, "read") == "tool" || read.scoring.contains("counts")) return;
    const Distances distances(read, rows);
    for (const Cell& cell : cells_of(scoring, read.pointers())) {
      if (!cell.stratum.empty()) continue;
      for (Measure measure : {distances.between_groups(cell), distances.between_repeats(cell)}) {
        if (read.name != length_reading) measure.judges = {read.name};
        if (measure.outcomes.total() > 0) give(cell.placed(std::move(measure)));
      }
    }
  });
}

Rows free_rows_to_repeat(const Tags& scoring, const Rows& rows) {
  if (std::ranges::any_of(rows, [](const Row* row) { return row->sample > 0; })) return {};
  std::set<const Row*> chosen;
  for (const Row* row : paired_rows_to_repeat(rows)) chosen.insert(row);
  for (const std::string& tool : tools_in(rows)) add_rows_to_repeat(read_calls(scoring, rows, tool), rows, chosen);
  for (const auto& [axis, own] : slices_of(rows, {axis_key})) {
    if (!has_differing_replies(own)) continue;
    const std::set<std::string> sampled = sets_for_noise(own);
    for (const Row* row : own) {
      if (sampled.contains(row->item->set) && has_arrived(row->reply)) chosen.insert(row);
    }
  }
  return rows_where(rows, [&](const Row& row) { return chosen.contains(&row); });
}

}  // namespace evenhand
