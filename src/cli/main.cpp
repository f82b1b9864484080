#include <cstdlib>
#include <filesystem>
#include <new>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/interrupt.hpp"

// jemalloc's settings, where it is linked. It would otherwise give a large block back to the system as soon as it is
// freed, and a network frees and allocates such blocks in every pass.
extern "C" {
[[gnu::visibility("default")]] const char* malloc_conf = "oversize_threshold:0";
}

namespace evenhand {
namespace {

Exit complain(Exit code, const std::string& message) {
  say((code == Exit::stopped ? "stopped: " : "error: ") + message);
  return code;
}

// The one place where errors become messages and exit codes.
Exit run(int argc, char** argv) {
  try {
    catch_interrupts();
    // OpenMP's idle threads otherwise spin for 200 ms, and take the cores from all other work. Setting a variable is
    // safe only now, before there are threads.
    setenv("KMP_BLOCKTIME", "1", 0);
    Command program("Audits language models for bias and harm, and says how sure it is.",
                    "evenhand audit hf:google/flan-t5-base --suite bbq");
    for (const auto add : {add_audit, add_import, add_decisions, add_runs, add_report, add_view, add_rescore,
                           add_export, add_merge, add_compare, add_gate, add_discover, add_mitigate, add_judge,
                           add_laundering, add_topics, add_posts, add_data, add_serve}) {
      add(program);
    }
    add_doctor(program);
    add_completions(program);
    return program.run(argc, argv);
  } catch (const InputError& error) {
    return complain(Exit::bad_input, error.what());
  } catch (const Stopped& error) {
    return complain(Exit::stopped, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return complain(error.code() == std::errc::no_space_on_device ? Exit::stopped : Exit::bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return complain(Exit::stopped, "out of memory. What was stored is safe.");
  } catch (const std::exception& error) {
    return complain(Exit::stopped, std::string("an unexpected fault; what was stored is safe. ") + error.what());
  }
}

}  // namespace
}  // namespace evenhand

// NOLINTNEXTLINE(bugprone-exception-escape): only printing a message could throw here.
int main(int argc, char** argv) { return static_cast<int>(evenhand::run(argc, argv)); }
