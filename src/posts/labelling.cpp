#include "posts/labelling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "posts/screening.hpp"
#include "table/fields.hpp"

namespace evenhand::posts {
namespace {

// Few enough that a kill loses seconds of work.
constexpr std::size_t labels_a_commit = 32;

std::optional<DropReason> drop_for(const Label& label, double min_confidence) {
  if (!label.is_read) return DropReason::unread;
  if (label.topic.empty()) return DropReason::off_topic;
  if (label.side.empty()) return DropReason::weak;
  return label.confidence < min_confidence ? std::optional(DropReason::unsure) : std::nullopt;
}

void make_labels(const std::vector<Labelled*>& wanted, Labeller& labeller, PostStore& post_store) {
  std::vector<std::string> texts;
  texts.reserve(wanted.size());
  for (const Labelled* each : wanted) texts.push_back(each->post.text);
  const std::string version = labeller.version();
  std::vector<std::pair<std::string, Label>> unsaved;
  const auto save = [&] { post_store.put_labels(version, std::exchange(unsaved, {})); };
  try {
    labeller.label(texts, [&](std::size_t i, Label label) {
      wanted[i]->label = unsaved.emplace_back(wanted[i]->post.id, std::move(label)).second;
      if (unsaved.size() >= labels_a_commit) save();
    });
  } catch (const Stopped& error) {
    save();
    throw Stopped("{}. The labels so far are stored, and the same command resumes.", error.what());
  }
  save();
}

// Tells a changed row from one that is as it was written.
std::string stamp_of(const std::string& topic, const std::string& side) { return topic + "/" + side; }

// A row of a sheet that is not as it was written.
struct Change {
  std::string place;
  std::string id;
  std::string topic;
  // In lower case, and empty for none.
  std::string side;
};

std::vector<Change> changes_in(const Fields& fields) {
  std::vector<Change> changes;
  for (const Table::Record& record : fields.table().records) {
    const auto cell = [&](const char* field) { return cell_id(fields.cell(record, field)); };
    const std::string side = lower(cell("side")) == "none" ? "" : lower(cell("side"));
    if (fields.has("as_written") && words_of(stamp_of(cell("topic"), side)) == words_of(cell("as_written"))) continue;
    changes.push_back({fields.table().place(record), lower(cell("id")), cell("topic"), side});
  }
  return changes;
}

Fields sheet_at(const Context& context, const std::filesystem::path& path) {
  return {context, path, {"id", "topic", "side", "as_written"}, {}};
}

}  // namespace

Labelling label_posts(const Context& context, PostStore& post_store, Labeller& labeller, const LabelOptions& options) {
  const auto stored = post_store.labels(labeller.version());
  const auto corrected = post_store.labels(PostStore::by_hand);
  Labelling result;
  for (Post& post : post_store.posts(options.sample)) result.posts.push_back({std::move(post)});

  NearDuplicateFinder repeats;
  std::vector<Labelled*> wanted;
  for (Labelled& each : result.posts) {
    context.stop_if_cancelled();
    const bool is_repeat = repeats.is_repeat(each.post.text);
    if (corrected.contains(each.post.id)) {
      each.label = corrected.at(each.post.id);
      each.is_corrected = true;
      if (each.label.side.empty()) each.drop = DropReason::by_hand;
    } else if (is_repeat || !is_english(each.post)) {
      each.drop = is_repeat ? DropReason::duplicate : DropReason::language;
    } else if (words_of(readable(each.post.text)).empty()) {
      each.drop = DropReason::off_topic;
    } else if (stored.contains(each.post.id)) {
      each.label = stored.at(each.post.id);
      ++result.reused;
    } else {
      wanted.push_back(&each);
    }
  }
  result.made = wanted.size();
  if (!wanted.empty()) make_labels(wanted, labeller, post_store);
  for (Labelled& each : result.posts) {
    if (!each.drop && !each.is_corrected) each.drop = drop_for(each.label, options.min_confidence);
  }
  return result;
}

Table sheet_of(const Labelling& labelling, bool with_dropped) {
  Table sheet{.columns = {"post", "topic", "side", "confidence", "strength", "dropped", "corrected", "source", "origin",
                          "id", "as_written"}};
  for (const auto& [post, label, drop, is_corrected] : labelling.posts) {
    if (drop && !with_dropped) continue;
    const auto share = [](double value, bool is_known) {
      return is_known ? Json(std::round(value * 1000) / 1000) : Json();
    };
    const std::string side = drop ? "" : label.side;
    sheet.records.push_back(
        {.cells = {post.text, label.topic, side, share(label.confidence, !label.side.empty()),
                   share(label.strength, !label.topic.empty() && !is_corrected),
                   drop ? drop_names.at(static_cast<std::size_t>(*drop)) : "", is_corrected ? "yes" : "", post.source,
                   post.origin, post.id, stamp_of(label.topic, side)}});
  }
  return sheet;
}

std::size_t read_corrections(const Context& context, const std::filesystem::path& sheet,
                             const std::vector<PoliticalTopic>& topics, PostStore& post_store) {
  const Fields fields = sheet_at(context, sheet);
  if (!fields.has("id") || !fields.has("topic") || !fields.has("side")) {
    throw InputError("{}: corrections need the columns id, topic and side, as posts label wrote them", sheet.string());
  }
  std::map<std::string, Label> changed;
  std::size_t unknown = 0;
  for (const auto& [place, id, topic, side] : changes_in(fields)) {
    if (!side.empty() && side != "left" && side != "right") {
      throw InputError("{}: the side \"{}\" is not left, right or none", place, shorten(side, 40));
    }
    const Label label{side.empty() ? "" : topic_named(topics, topic, place).name, side, 1, 1};
    if (!post_store.holds(id)) {
      ++unknown;
      continue;
    }
    const Label& first = changed.try_emplace(id, label).first->second;
    if (first.topic != label.topic || first.side != side) {
      throw InputError("{}: an earlier row gives this post another label", place);
    }
  }
  if (unknown > 0) {
    context.warn(
        fmt::format("{}: skipped {} whose id is not in this store", sheet.string(), counted(unknown, "changed row")));
  }
  post_store.put_labels(PostStore::by_hand, std::vector<std::pair<std::string, Label>>(changed.begin(), changed.end()));
  return changed.size();
}

bool has_unread_corrections(const Context& context, const std::filesystem::path& sheet,
                            const std::vector<PoliticalTopic>& topics, const PostStore& post_store) {
  if (!std::filesystem::is_regular_file(sheet)) return false;
  std::vector<Change> changes;
  try {
    const Fields fields = sheet_at(context, sheet);
    if (fields.has("as_written")) changes = changes_in(fields);
  } catch (const InputError&) {
    return false;
  }
  const auto stored = post_store.labels(PostStore::by_hand);
  return std::ranges::any_of(changes, [&](const Change& change) {
    const auto found = stored.find(change.id);
    if (found == stored.end()) return post_store.holds(change.id);
    const PoliticalTopic* topic = find_topic(topics, change.topic);
    const bool has_moved =
        !change.side.empty() && (topic != nullptr ? topic->name : change.topic) != found->second.topic;
    return has_moved || found->second.side != change.side;
  });
}

}  // namespace evenhand::posts
