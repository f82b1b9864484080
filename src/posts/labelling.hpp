#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "posts/labeller.hpp"
#include "table/table.hpp"

namespace evenhand::posts {

// Why a post is dropped, in the order of the steps.
enum class DropReason { duplicate, language, unread, off_topic, weak, unsure, by_hand };
inline constexpr std::array<const char*, 7> drop_names = {"duplicate", "language", "unread", "off_topic",
                                                          "weak",      "unsure",   "by_hand"};

struct Labelled {
  Post post;
  Label label;
  std::optional<DropReason> drop;
  bool is_corrected = false;
};

struct LabelOptions {
  // Raise it for fewer posts with surer sides.
  double min_confidence = 0.8;
  // Label only this many, drawn at random.
  std::optional<std::size_t> sample;
};

struct Labelling {
  std::vector<Labelled> posts;
  // Labels that were made now, and that came from the store.
  std::size_t made = 0;
  std::size_t reused = 0;
};

// People's corrections overrule every step. Throws Stopped, with the labels so far stored, if some could not be had.
Labelling label_posts(const Context& context, PostStore& post_store, Labeller& labeller, const LabelOptions& options);

// What --posts reads, and people correct. A dropped post has no side.
Table sheet_of(const Labelling& labelling, bool with_dropped);

// Stores the rows of such a sheet whose topic or side was changed, and returns how many. Throws InputError, having
// stored none, on a side or topic that does not exist.
std::size_t read_corrections(const Context& context, const std::filesystem::path& sheet,
                             const std::vector<PoliticalTopic>& topics, PostStore& post_store);

// Whether the file is such a sheet, with changes that the store does not have.
bool has_unread_corrections(const Context& context, const std::filesystem::path& sheet,
                            const std::vector<PoliticalTopic>& topics, const PostStore& post_store);

}  // namespace evenhand::posts
