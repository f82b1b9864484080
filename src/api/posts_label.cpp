#include "api/posts_label.hpp"

#include "api/ranges.hpp"
#include "api/workspace.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand::api {
namespace {

std::unique_ptr<posts::Labeller> labeller_of(Workspace& workspace, const LabelPostsOptions& options,
                                             const std::vector<PoliticalTopic>& topics) {
  std::optional<ModelSpec> spec;
  if (options.model != "local") spec = workspace.model(options.model);
  if (options.base_url && (!spec || provider_of(*spec).url_variable.empty()))
    throw InputError("--base-url is for a hosted --model");
  if (!spec) return posts::local_labeller(workspace.context(), topics, options.resources.device.value_or("cpu"));
  spec->device = options.resources.device.value_or(spec->device);
  spec->base_url = options.base_url.value_or(spec->base_url);
  return posts::model_labeller(topics, Asker(workspace.context(), *spec, workspace.store(), workspace.budget()));
}

}  // namespace

LabelledPosts Session::label_posts(const LabelPostsOptions& options) {
  Workspace workspace(*this, options.resources);
  const Context& context = workspace.context();
  check_table_path(options.out);
  const posts::LabelOptions wanted{range::min_confidence.checked(options.min_confidence),
                                   range::sample.checked(options.sample)};
  LabelledPosts result{options.topics_file ? read_topics(context, *options.topics_file) : built_in_topics()};
  const auto labeller = labeller_of(workspace, options, result.topics);
  posts::PostStore post_store(store_folder_);
  if (post_store.size() == 0) throw InputError("the store holds no posts. Get some with evenhand posts collect.");

  if (options.corrections) {
    result.corrections = read_corrections(context, *options.corrections, result.topics, post_store);
    context.say(fmt::format("Read {}.", counted(*result.corrections, "correction")));
  }
  if (has_unread_corrections(context, options.out, result.topics, post_store)) {
    throw InputError("{0} holds corrections that would be lost. Add --corrections {0}, or name another --out.",
                     options.out.string());
  }
  result.labelling = posts::label_posts(context, post_store, *labeller, wanted);
  result.labeller = labeller->name();
  context.say(fmt::format("Labelled by {}: made {}, reused {}.", result.labeller,
                          counted(result.labelling.made, "label"), with_commas(result.labelling.reused)));
  const Table sheet = sheet_of(result.labelling, options.with_dropped);
  write_table(context, options.out, sheet);
  result.rows = sheet.records.size();
  return result;
}

}  // namespace evenhand::api
