#include "api/labels.hpp"

#include "api/ranges.hpp"
#include "api/workspace.hpp"
#include "base/text.hpp"
#include "interchange/labelling.hpp"
#include "interchange/run_file.hpp"
#include "run/saving.hpp"

namespace evenhand::api {

std::size_t Session::sample_for_labels(const LabelSampleOptions& options) {
  Workspace workspace(*this);
  check_table_path(options.out);
  const Run run = find_run(workspace.context(), workspace.store(), options.run);
  const std::string kind = options.kind ? judge_kind(*options.kind).name : "";
  const Table sheet = labelling_sheet(run, range::size.checked(options.size), kind, range::seed.checked(options.seed));
  write_table(workspace.context(), options.out, sheet);
  return sheet.records.size();
}

Report Session::correct_by_labels(const CorrectionOptions& options) {
  Workspace workspace(*this);
  const Context& context = workspace.context();
  check_report_options(options.report);
  const std::string id = bring_into_store(context, workspace.store(), options.run);
  Run run = change_labels(context, workspace.store(), id, [&](Run& stored) {
    const auto [labelled, blank] = add_labels(context, stored, options.file, options.map);
    context.say(fmt::format("Read {}.", counted(labelled, "label")));
    if (blank > 0) {
      context.warn(fmt::format("{} without a label. The correction holds only if they were not skipped for being hard.",
                               counted(blank, "row")));
    }
  });
  return {std::move(run), options.report, store_folder_};
}

}  // namespace evenhand::api
