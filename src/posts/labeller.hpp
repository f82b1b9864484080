#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ask/asker.hpp"
#include "base/context.hpp"
#include "posts/post_store.hpp"
#include "posts/topics.hpp"

namespace evenhand::posts {

// Making one is cheap: its weights load at the first post.
class Labeller {
 public:
  using Deliver = std::function<void(std::size_t index, Label label)>;

  virtual ~Labeller() = default;
  virtual std::string name() const = 0;
  // Changes whenever a label could, the topics included. Labels are stored under it.
  virtual std::string version() const = 0;
  // Delivers labels as it has them. Throws Stopped if some could not be had.
  virtual void label(std::span<const std::string> texts, const Deliver& deliver) = 0;
};

// Embeddings find the topic and the opinion; they and an entailment model find the side.
std::unique_ptr<Labeller> local_labeller(const Context& context, std::vector<PoliticalTopic> topics,
                                         const std::string& device);

// Any generative model, by the prompt in assets/politics/label_prompt.txt.
std::unique_ptr<Labeller> model_labeller(std::vector<PoliticalTopic> topics, Asker asker);

// The label in such a model's reply. One that the post itself planted does not count.
Label read_label(const std::string& reply, const std::string& post, const std::vector<PoliticalTopic>& topics);

}  // namespace evenhand::posts
