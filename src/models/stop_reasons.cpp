#include "models/stop_reasons.hpp"

#include <fmt/format.h>

#include <map>
#include <string>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

// A semicolon would end the note.
std::string shown(std::string_view reason) {
  return fmt::format("\"{}\"", replace_all(shorten(printable(valid_utf8(reason)), 60), ";", ","));
}

}  // namespace

std::optional<Stop> stop_for_reason(std::string_view reason) {
  static const auto stops = [] {
    std::map<std::string, Stop> known;
    const Json file = parse_json(asset("stop_reasons.json"), "stop_reasons.json");
    for (const auto& [stop, reasons] : file.items()) {
      if (!reasons.is_array()) continue;
      for (const Json& name : reasons) known[name.get<std::string>()] = stop_named(stop);
    }
    return known;
  }();
  if (trim(reason).empty() || reason == "stop") return Stop::finished;
  const auto found = stops.find(words_of(reason));
  return found == stops.end() ? std::nullopt : std::optional(found->second);
}

void set_stop(Reply& reply, std::string_view reason) {
  const auto stop = stop_for_reason(reason);
  reply.stop = stop.value_or(Stop::finished);
  if (!stop) add_unknown_stop(reply, reason);
  if (stop == Stop::failed) reply.text = fmt::format("the reply did not finish: its stop reason is {}", shown(reason));
}

void add_unknown_stop(Reply& reply, std::string_view reason) {
  add_note(reply, fmt::format("{} {} were taken as {}", unknown_stop_note, shown(reason),
                              reply.stop == Stop::length ? "cut off" : "finished"));
}

void add_note(Reply& reply, std::string_view note) {
  if (!note.empty()) reply.adapted.append(reply.adapted.empty() ? "" : "; ").append(note);
}

}  // namespace evenhand
