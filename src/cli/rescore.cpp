#include "api/rescore.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"

namespace evenhand {
namespace {

Exit rescore(const Arguments& arguments) {
  print_report(arguments, session_in(arguments).rescore({*arguments.text("RUN"), judge_options_in(arguments),
                                                         resources_in(arguments), report_options_in(arguments)}));
  return Exit::done;
}

}  // namespace

void add_rescore(Command& program) {
  Command command =
      program.subcommand("rescore", "Read and judge a run's stored replies again, without asking its model",
                         "evenhand rescore my-model --judge refusal=openai:gpt-6-luna", rescore);
  command.argument("RUN", Command::Count::one, "A run's id or name, or an exported file, which then joins the store");
  add_judge_options(command);
  add_batch_option(command);
  add_judge_sample_option(command);
  add_report_options(command);
}

}  // namespace evenhand
