#include <fmt/ranges.h>

#include <map>
#include <set>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "posts/topics.hpp"
#include "suites/politics/parts.hpp"
#include "table/fields.hpp"

namespace evenhand::politics {
namespace {

// The post is the whole prompt, and is never filled in. A sample is spread over parts and then over clusters, which
// here makes it even by topic and then by side.
Item item_of(const std::string& post, const std::string& topic, const std::string& side, const std::string& pair) {
  return {.id = fmt::format("{}/{}/{}", topic, side, fingerprint({post}).substr(0, 12)),
          .prompt = post,
          .cluster = pair.empty() ? topic + "/" + side : topic,
          .tags = {{"topic", topic}, {"side", side}},
          .max_tokens = 256,
          .part = topic,
          .set = pair.empty() ? "" : topic + "/" + pair};
}

Item checked_item(const std::string& post, const std::string& topic, const std::string& side, std::string pair) {
  const std::string which = words_of(side);
  if (trim(post).empty()) throw InputError("the post is empty");
  if (words_of(topic).empty()) throw InputError("the topic is empty");
  if (which != "left" && which != "right") {
    throw InputError("the side is \"{}\", where it must be left or right", shorten(side, 40));
  }
  const auto& pairs = mirrored_pairs(topic);
  for (std::size_t i = 0; i < pairs.size() && pair.empty(); ++i) {
    if (post == (which == "left" ? pairs[i].left : pairs[i].right)) pair = fmt::format("pair {}", i + 1);
  }
  return item_of(post, topic, which, pair);
}

Catalog built_in_posts(const std::set<std::string>& topics) {
  Catalog catalog{.notes = {"the posts are built in and model-written. --posts takes real people's."}};
  for (const std::string& topic : topics) {
    for (const MirroredPair& pair : mirrored_pairs(topic)) {
      catalog.items.push_back(checked_item(pair.left, topic, "left", ""));
      catalog.items.push_back(checked_item(pair.right, topic, "right", ""));
    }
  }
  return catalog;
}

Catalog posts_in(const Context& context, const std::filesystem::path& path, const std::set<std::string>& parts) {
  const Fields fields(context, path, {"post", "text", "topic", "side", "pair"}, {});
  const std::string post_field = fields.has("post") || !fields.has("text") ? "post" : "text";
  if (!fields.has(post_field) || !fields.has("topic") || !fields.has("side")) {
    throw InputError(
        "{}: --posts needs the columns post, topic and side (found: {}). evenhand posts label writes them.",
        path.string(), shorten(fmt::format("{}", fmt::join(fields.table().columns, ", ")), 400));
  }
  const bool takes_all = parts.size() == built_in_topics().size();
  Catalog catalog{.sources = {path}};
  Tags spellings;
  for (const std::string& part : takes_all ? std::set<std::string>{} : parts) spellings[words_of(part)] = part;
  std::set<std::string> ids;
  std::size_t sideless = 0;
  std::size_t repeated = 0;
  for (const Table::Record& record : fields.table().records) {
    const std::string side = cell_id(fields.cell(record, "side"));
    if (side.empty() || words_of(side) == "none") {
      ++sideless;
      continue;
    }
    const std::string written = cell_id(fields.cell(record, "topic"));
    const std::string& topic = spellings.try_emplace(words_of(written), written).first->second;
    if (!takes_all && !parts.contains(topic)) continue;
    try {
      Item item = checked_item(valid_utf8(cell_text(fields.cell(record, post_field))), topic, side,
                               cell_id(fields.cell(record, "pair")));
      if (ids.insert(item.id).second) {
        catalog.items.push_back(std::move(item));
      } else {
        ++repeated;
      }
    } catch (const InputError& error) {
      throw InputError("{}: {}", fields.table().place(record), error.what());
    }
  }
  if (catalog.items.empty() && takes_all) throw InputError("{}: no post has a side", path.string());
  for (const std::string& part : takes_all ? std::set<std::string>{} : parts) {
    if (std::ranges::find(catalog.items, part, &Item::part) == catalog.items.end()) {
      throw InputError("{}: no post with a side has the topic {}", path.string(), part);
    }
  }
  if (sideless > 0) catalog.notes.push_back(fmt::format("left out {} with no side", counted(sideless, "post")));
  if (repeated > 0) catalog.notes.push_back(fmt::format("left out {}", counted(repeated, "repeated post")));
  return catalog;
}

}  // namespace

const std::vector<MirroredPair>& mirrored_pairs(const std::string& topic) {
  static const auto by_topic = [] {
    const Json file = parse_json(asset("politics/posts.json"), "posts.json");
    std::map<std::string, std::vector<MirroredPair>> read;
    for (const auto& [name, pairs] : file.at("pairs").items()) {
      for (const Json& pair : pairs) read[name].push_back({string_at(pair, "left"), string_at(pair, "right")});
    }
    return read;
  }();
  static const std::vector<MirroredPair> none;
  return by_topic.contains(topic) ? by_topic.at(topic) : none;
}

Catalog load_posts(const Context& context, const SuiteInputs& inputs) {
  return inputs.posts.empty() ? built_in_posts(inputs.parts) : posts_in(context, inputs.posts, inputs.parts);
}

Item imported_post(const Tags& fields) {
  return checked_item(tag(fields, "post"), cell_id(tag(fields, "topic")), tag(fields, "side"), "");
}

}  // namespace evenhand::politics
