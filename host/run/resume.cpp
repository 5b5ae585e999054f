#include "host/run/resume.hpp"

#include <algorithm>
#include <optional>

#include <assay/error.hpp>

#include "common/files.hpp"
#include "common/hash.hpp"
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
    const auto uuid = device.type() == ASSAY_VALUE_MAP ? Facts(device).uuid() : std::nullopt;
    const auto is_it = [&](const Value& each) { return Facts(each).uuid() == uuid; };
    if (uuid && std::ranges::none_of(now.list(), is_it))
      return ", without " + *uuid + " at " + Facts(device).pci().value_or("no known address");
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

void require_same(const Value& before, const Value& now) {
  const Value as_stored = from_json(to_json(now));
  for (const char* key : {"version", "machine", "resolved_suite", "selection", "parallel",
                          "sources", "devices", "plugins", "unmet"}) {
    if (const auto change = first_change(key, before[key], as_stored[key])) refuse(*change);
  }
}

/// Release 0.1.0 stored another kind of hash. If the file still has it, this gives today's kind.
std::string renewed_hash(const std::string& file, const std::string& stored) {
  if (stored.starts_with(file_hash_prefix)) return stored;
  const auto contents = try_read_file(file);
  return contents && fnv1a_text(*contents) == stored ? hash_of_file(file) : stored;
}

/// An edit may add or remove an #include, so the lists need not line up. It renews the old hashes.
void require_unedited(RunRequest& before, const RunRequest& now) {
  if (!before.sources || !now.sources) return;
  std::map<std::string, std::string> hashes;
  for (const SourceFile& source : *now.sources) hashes[source.file] = source.hash;
  for (SourceFile& source : *before.sources) {
    source.hash = renewed_hash(source.file, source.hash);
    const auto found = hashes.find(source.file);
    if (found != hashes.end() && found->second != source.hash)
      refuse(source.file + " has been edited");
  }
}

}  // namespace

void require_same_run(RunRequest before, const RunRequest& now) {
  require_unedited(before, now);
  require_same(to_value(before), to_value(now));
}

void require_same_run(RunHeader before, const RunHeader& now) {
  for (RunPlugin& plugin : before.plugins) {
    if (plugin.file && plugin.hash) plugin.hash = renewed_hash(*plugin.file, *plugin.hash);
  }
  require_unedited(before.request, now.request);
  require_same(to_value(before), to_value(now));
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
