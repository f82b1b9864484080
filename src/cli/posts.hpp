#pragma once

#include <vector>

#include "cli/command.hpp"
#include "posts/topics.hpp"

namespace evenhand {

// The commands under `posts`, each in the file posts_NAME.cpp.
void add_posts_collect(Command& posts);
void add_posts_label(Command& posts);
void add_posts_forget(Command& posts);

// --topics, and the built-in topics without it.
void add_topics_option(Command& command);
std::vector<PoliticalTopic> political_topics_in(const Arguments& arguments);

}  // namespace evenhand
