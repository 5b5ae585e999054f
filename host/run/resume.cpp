#include "host/run/resume.hpp"

#include <algorithm>
#include <optional>

#include <assay/error.hpp>

#include "common/words.hpp"
#include "host/results/serial.hpp"

namespace assay::host {
namespace {

[[noreturn]] void refuse(const std::string& change) {
  throw Failed("it cannot be resumed, as " + change + "; undo that, or name another folder");
}

std::string shown(const Value& value) {
  return value.is_null() ? "absent" : to_json(value).substr(0, 120);
}

/// An element is named by its `id`, `file` or `name`, if it has one.
std::string step_to(const Value& element, size_t index) {
  for (const char* key : {"id", "file", "name"}) {
    if (element.type() == ASSAY_VALUE_MAP && element[key].is_text())
      return "[" + element[key].text() + "]";
  }
  return "[" + std::to_string(index) + "]";
}

/// The devices after it have taken its index, so only its UUID tells which is gone.
std::string lost_card(const Value& before, const Value& now) {
  for (const Value& device : before.list()) {
    if (device.type() != ASSAY_VALUE_MAP || !device["uuid"].is_text()) continue;
    const auto is_it = [&](const Value& each) { return each["uuid"] == device["uuid"]; };
    if (std::ranges::none_of(now.list(), is_it))
      return ", without " + device["uuid"].text() + " at " +
             device["pci"].otherwise("no known address").text();
  }
  return "";
}

std::optional<std::string> first_change(const std::string& path, const Value& before,
                                        const Value& now) {
  if (before == now) return std::nullopt;
  if (path.ends_with("].memory_bytes") && is_same_memory(before, now)) return std::nullopt;
  if (before.type() == ASSAY_VALUE_MAP && now.type() == ASSAY_VALUE_MAP) {
    Words keys = keys_of(before);
    for (const std::string& key : keys_of(now)) add_once(keys, key);
    for (const std::string& key : keys) {
      if (auto change =
              first_change(std::string(path).append(".").append(key), before[key], now[key]))
        return change;
    }
    return std::nullopt;
  }
  if (before.type() == ASSAY_VALUE_LIST && now.type() == ASSAY_VALUE_LIST) {
    if (before.list().size() != now.list().size()) {
      return path + " had " + counted(before.list().size(), "element") + ", and now has " +
             std::to_string(now.list().size()) + lost_card(before, now);
    }
    for (size_t index = 0; index < now.list().size(); ++index) {
      const Value& element = before.list()[index];
      if (auto change = first_change(path + step_to(element, index), element, now.list()[index]))
        return change;
    }
    return std::nullopt;
  }
  return path + " was " + shown(before) + ", and is now " + shown(now);
}

/// An edit may add or remove an #include, so the lists need not line up.
void require_unedited(const Value& before, const Value& now) {
  std::map<std::string, Value> hashes;
  for (const Value& source : now.list()) hashes[source["file"].text()] = source["hash"];
  for (const Value& source : before.list()) {
    const auto found = hashes.find(source["file"].text());
    if (found != hashes.end() && found->second != source["hash"])
      refuse(found->first + " has been edited");
  }
}

}  // namespace

void require_same_run(const Value& before, const Value& now) {
  const Value as_stored = from_json(to_json(now));
  require_unedited(before["sources"], as_stored["sources"]);
  for (const char* key : {"version", "machine", "resolved_suite", "selection", "parallel",
                          "sources", "devices", "plugins", "unmet"}) {
    if (const auto change = first_change(key, before[key], as_stored[key])) refuse(*change);
  }
}

std::map<uint64_t, ResumeState> resume_states(const Plan& plan, const RecordedRun& earlier,
                                              const RoundObserver& recalled) {
  const auto cases = cases_in(plan);
  std::map<uint64_t, ResumeState> starts;
  for (const auto& [about, rounds] : earlier.cases) {
    // The journal holds valid UTF-8 only.
    if (about.index >= cases.size() || to_json(cases[about.index]->about.id) != to_json(about.id))
      refuse("it no longer has the case " + about.id + " in the same place");
    ResumeState& start = starts[about.index] = {rounds.size()};
    for (const Round& round : rounds) {
      start.has_ended = start.has_ended || round.status != Status::ok;
      recalled(*cases[about.index], round);
    }
  }
  return starts;
}

}  // namespace assay::host
