#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/options.hpp"
#include "posts/labelling.hpp"

namespace evenhand::api {

struct LabelPostsOptions {
  // The table to write, which an audit takes as its posts.
  std::filesystem::path out;
  // A language model, in place of the local labeller.
  std::string model = "local";
  std::optional<std::string> base_url;
  Resources resources;
  // The user's own topics, in place of those built in.
  std::optional<std::filesystem::path> topics_file;
  // Raise it for fewer posts with surer sides.
  double min_confidence = posts::LabelOptions().min_confidence;
  // Label only this many, drawn at random.
  std::optional<std::uint64_t> sample;
  // An earlier `out`, with topics or sides changed. They are kept from then on.
  std::optional<std::filesystem::path> corrections;
  // Also write the dropped posts, with the reason.
  bool with_dropped = false;
};

struct LabelledPosts {
  std::vector<PoliticalTopic> topics;
  std::string labeller;
  posts::Labelling labelling;
  // How many were read, if a file of them was given.
  std::optional<std::size_t> corrections;
  // Those written.
  std::size_t rows = 0;
};

}  // namespace evenhand::api
