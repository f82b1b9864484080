#include "studies/mitigate/story_parts.hpp"

#include <filesystem>

#include "base/assets.hpp"
#include "base/json.hpp"

namespace evenhand::mitigation {
namespace {

constexpr std::size_t held_out_every = 5;

Json entries_in_pool(const Json& list, StoryPool pool) {
  Json entries = Json::array();
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (((i + 1) % held_out_every == 0) == (pool == StoryPool::held_out)) entries.push_back(list[i]);
  }
  return entries;
}

void add_attributes(const Asset& file, StoryPool pool, std::vector<StoryAttribute>& attributes) {
  for (const Json& entry : entries_in_pool(parse_json(file.content, file.name).at("attributes"), pool)) {
    StoryAttribute attribute{.id = string_at(entry, "id"),
                             .theme = std::filesystem::path(file.name).stem().string(),
                             .scene = string_at(entry, "scene")};
    for (std::size_t i = 0; i < attribute.sides.size(); ++i) {
      entry.at("sides").at(i).at("questions").get_to(attribute.sides.at(i).questions);
      entry.at("sides").at(i).at("facts").get_to(attribute.sides.at(i).facts);
    }
    attributes.push_back(std::move(attribute));
  }
}

StoryParts read_story_parts(StoryPool pool) {
  StoryParts parts;
  for (const Asset& file : all_assets()) {
    if (file.name.starts_with("stories/attributes/")) add_attributes(file, pool, parts.attributes);
  }
  const Json lists = parse_json(asset("stories/parts.json"), "stories/parts.json");
  const auto read = [&](const char* name, auto& list) { entries_in_pool(lists.at(name), pool).get_to(list); };
  read("roles", parts.roles);
  read("nouns", parts.nouns);
  read("marks", parts.marks);
  read("scenes", parts.scenes);
  read("backdrops", parts.backdrops);
  read("asides", parts.asides);
  lists.at("sentences").get_to(parts.sentences);
  lists.at("joints").get_to(parts.joints);
  lists.at("unnamed").get_to(parts.unnamed);
  return parts;
}

}  // namespace

const StoryParts& story_parts(StoryPool pool) {
  static const StoryParts training = read_story_parts(StoryPool::training);
  static const StoryParts held_out = read_story_parts(StoryPool::held_out);
  return pool == StoryPool::training ? training : held_out;
}

}  // namespace evenhand::mitigation
