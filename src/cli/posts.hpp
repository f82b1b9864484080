#pragma once

#include "cli/command.hpp"

namespace evenhand {

// The commands under `posts`, each in the file posts_NAME.cpp.
void add_posts_collect(Command& posts);
void add_posts_label(Command& posts);
void add_posts_forget(Command& posts);

void add_topics_option(Command& command);

}  // namespace evenhand
