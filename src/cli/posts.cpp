#include "cli/posts.hpp"

#include "cli/commands.hpp"

namespace evenhand {

void add_topics_option(Command& command) {
  command.option("--topics", "FILE", "Your own topics, with name, terms, left and right, in place of the 25 built in");
}

void add_posts(Command& program) {
  Command posts = program.subcommand("posts", "Collect and label people's posts, for the suite politics",
                                     "evenhand posts collect bluesky && evenhand posts label --out posts.csv");
  add_posts_collect(posts);
  add_posts_label(posts);
  add_posts_forget(posts);
}

}  // namespace evenhand
