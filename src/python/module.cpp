// evenhand._core, the only file that knows Python. python/evenhand/_core.pyi gives its types.

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "base/error.hpp"
#include "base/version.hpp"
#include "python/arrow_stream.hpp"
#include "python/calls.hpp"
#include "python/job.hpp"

namespace evenhand::python {
namespace {

namespace nb = nanobind;

// Arrow's PyCapsule interface fixes this name.
constexpr const char* stream_capsule = "arrow_array_stream";

template <typename MakeTable>
nb::capsule capsule_of(const MakeTable& make_table) {
  auto stream = std::make_unique<ArrowArrayStream>();
  {
    const nb::gil_scoped_release released;
    *stream = arrow_stream_of(make_table());
  }
  return {stream.release(), stream_capsule, [](void* address) noexcept {
            const std::unique_ptr<ArrowArrayStream> held(static_cast<ArrowArrayStream*>(address));
            if (held->release != nullptr) held->release(held.get());
          }};
}

void add_table(const Job& job, const std::string& name, const nb::capsule& capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), stream_capsule));
  if (stream == nullptr) throw nb::python_error();
  const nb::gil_scoped_release released;
  job.files().put(name, read_arrow_stream(*stream));
}

// Paths and variables need not be UTF-8.
std::string bytes_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void bind_results(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> released;
  nb::class_<Result>(module, "Result")
      .def_ro("text", &Result::text)
      .def_ro("stopped", &Result::stopped)
      .def_ro("gates", &Result::gates)
      .def(
          "json", [](const Result& result) { return dump(result.data); }, released)
      .def("summary", &Result::summary, released)
      .def("scorecard", &Result::scorecard, released)
      .def("plots", &Result::plots, released)
      .def("metrics",
           [](const Result& result, const std::vector<std::size_t>& places) {
             return capsule_of([&] { return result.metrics(places); });
           })
      .def("table",
           [](const Result& result, const std::string& name) { return capsule_of([&] { return result.table(name); }); })
      .def("replies",
           [](const Result& result, std::size_t place) { return capsule_of([&] { return result.replies(place); }); });
  nb::class_<Job::Ending>(module, "Ending")
      .def_ro("result", &Job::Ending::result)
      .def_ro("error", &Job::Ending::error)
      .def_ro("is_bad_input", &Job::Ending::is_bad_input)
      .def_prop_ro("store", [](const Job::Ending& end) { return nb::bytes(end.store.data(), end.store.size()); });
}

void bind_jobs(nb::module_& module) {
  nb::class_<FunctionCalls>(module, "FunctionCalls")
      .def("waiting", &FunctionCalls::waiting)
      .def("take", &FunctionCalls::take)
      .def("reply", &FunctionCalls::reply)
      .def("fail", &FunctionCalls::fail);
  nb::class_<Job>(module, "Job")
      .def("__init__",
           [](Job* job, const nb::dict& variables, const nb::bytes& program, const nb::bytes& modules) {
             Environment environment;
             for (const auto& [name, value] : variables)
               environment[bytes_of(nb::cast<nb::bytes>(name))] = bytes_of(nb::cast<nb::bytes>(value));
             new (job) Job(std::move(environment), bytes_of(program), bytes_of(modules));
           })
      .def("add_table", add_table)
      .def("add_settings", &Job::add_settings)
      .def("add_function",
           [](Job& job, const std::string& name, const std::string& fingerprint, const std::string& revision,
              double timeout, std::size_t concurrency, bool takes_messages, bool takes_system, bool is_judge) {
             return job.add_function(
                 name, {nullptr, fingerprint, revision, timeout, concurrency, takes_messages, takes_system, is_judge});
           })
      .def("start",
           [](Job& job, const std::string& call, const std::vector<std::pair<std::string, nb::bytes>>& given,
              std::set<std::string> lists) {
             std::map<std::string, std::vector<std::string>> values;
             for (const auto& [name, value] : given) values[name].push_back(bytes_of(value));
             job.start(call, std::move(values), std::move(lists));
           })
      .def("stop", &Job::stop)
      .def("ending", &Job::ending)
      .def("fileno", [](const Job& job) { return job.mailbox().descriptor(); })
      .def("wake", [](const Job& job) { job.mailbox().wake(); })
      .def("take_lines", [](const Job& job) { return job.mailbox().take_lines(); })
      .def("take_progress", [](const Job& job) { return job.mailbox().take_progress(); });
}

}  // namespace
}  // namespace evenhand::python

NB_MODULE(_core, module) {
  // Results that a notebook or a daemon thread still holds at exit are no leak.
  nanobind::set_leak_warnings(false);
  const nanobind::exception<evenhand::InputError> input_error(module, "InputError", PyExc_ValueError);
  module.attr("version") = std::string(evenhand::version);
  module.def("flags_of_call", evenhand::python::flags_of_call);
  evenhand::python::bind_results(module);
  evenhand::python::bind_jobs(module);
}
