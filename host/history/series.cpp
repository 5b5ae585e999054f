#include "host/history/series.hpp"

#include <algorithm>
#include <numeric>

#include <assay/error.hpp>

#include "common/files.hpp"
#include "common/hash.hpp"
#include "common/utc.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/measure/statistics.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

void add_property(Properties& to, const std::string& name, const Value& value) {
  if (value.type() == ASSAY_VALUE_MAP) {
    for (const auto& [key, member] : value.map())
      add_property(to, name.empty() ? key : join({name, key}, " "), member);
  } else if (!value.is_null() && value.type() != ASSAY_VALUE_LIST) {
    to.emplace_back(name, spell(value));
  }
}

Properties properties_of(const RunHeader& run) {
  Properties all;
  add_property(all, "machine", to_value(run.machine.name));
  add_property(all, "system", to_value(run.machine.system));
  add_property(all, "", run.metadata);
  add_property(all, "assay", run.version);
  add_property(all, "suite", run.suite);
  for (const SourceFile& source : run.request.sources.value_or(std::vector<SourceFile>{}))
    add_property(all, "source " + name_in(source.file), source.hash);
  for (const RunPlugin& plugin : run.plugins) {
    add_property(all, "plugin " + plugin.name, to_value(plugin.version));
    add_property(all, "build of " + plugin.name, to_value(plugin.hash));
  }
  return all;
}

Properties properties_of(const Round& found) {
  Properties all;
  add_property(all, "library", found.details["library"]);
  add_property(all, "code", found.details["code_hash"]);
  add_property(all, "knob", found.knobs);
  add_property(all, "strategy", to_value(found.method.strategy));
  add_property(all, "timer", to_value(found.method.timer));
  add_property(all, "cache", to_value(found.method.cache));
  add_property(all, "sync_after_op", to_value(found.method.sync_after_op));
  add_property(all, "threads", to_value(found.method.threads));
  if (found.method.strategy) add_property(all, "parallel", found.method.parallel.value_or(1));
  return all;
}

std::time_t start_of(const RunHeader& run) {
  if (!run.runs.empty()) throw Failed("it holds several runs side by side; name each of them");
  if (run.replayed) throw Failed("its times were replayed from a file");
  if (run.load) throw Failed("it is of `assay load`, whose times depend on the load");
  const auto seconds = parse_utc(run.started);
  if (!seconds) throw Failed("it does not say when it started");
  return *seconds;
}

/// Knobs tell a solution's cases apart only if some run has several of them.
void add_by_knobs(Series all, std::vector<Series>& to) {
  if (std::ranges::adjacent_find(all, {}, &Observation::run) == all.end())
    return to.push_back(std::move(all));
  std::map<std::string, Series> variants;
  for (const Observation& each : all) variants[*each.solution].push_back(each);
  for (auto& [solution, series] : variants) to.push_back(std::move(series));
}

/// Suites that take turns may measure one id in different ways, or mean different code by it. One
/// that takes over from another has only been renamed.
std::map<std::string, Series> by_suite(const Series& all, const std::vector<HistoryRun>& runs) {
  std::map<std::string, Series> suites;
  bool take_turns = false;
  for (size_t at = 0; at < all.size(); ++at) {
    const std::string& suite = runs[all[at].run].suite;
    take_turns = take_turns || (suites.contains(suite) && suite != runs[all[at - 1].run].suite);
    suites[suite].push_back(all[at]);
  }
  if (suites.size() > 1 && !take_turns) return {{"", all}};
  return suites;
}

}  // namespace

std::string property_of(const Properties& properties, std::string_view name) {
  for (const auto& [key, value] : properties) {
    if (key == name) return value;
  }
  return "";
}

/// A scheduler may give a card another index in each job, so a UUID counts for more. But only its
/// own machine is known to keep it unique, and a virtual one may not even do that.
SeriesCollector::Device SeriesCollector::identify(const RunHeader& run, const RunDevice& device) {
  const Facts facts(device.facts);
  const auto namesakes = std::ranges::count_if(run.devices, [&](const RunDevice& other) {
    return other.backend == device.backend && Facts(other.facts).uuid() == facts.uuid();
  });
  const bool is_known = !any_machine_ && facts.uuid() && namesakes == 1;
  const std::string place =
      join({any_machine_ ? "" : run.machine.name.value_or(""), device.backend}, "\n");
  Properties properties;
  add_property(properties, "", device.facts);
  // It differs a little after each boot.
  std::erase_if(properties, [](const auto& each) { return each.first == "memory_bytes"; });
  return {join({place, device.name(), is_known ? *facts.uuid() : device.id}, "\n"),
          kept(join({place, is_known ? facts.pci().value_or(device.id) : device.id}, "\n")),
          kept(properties)};
}

Observation SeriesCollector::observe(const Result& result, const Device& device) {
  const Case& about = result.about;
  const size_t solution_start = about.problem.size() + about.device_id().size() + 2;
  return {
      .run = runs_.size(),
      .status = result.found.status,
      .time_ns = result.time ? result.time->median : 0,
      .reference_ns = result.round_references_ns.empty() ? 0 : median(result.round_references_ns),
      .threads = result.found.method.threads.value_or(0),
      .id = kept(about.id),
      .solution = kept(about.id.substr(std::min(solution_start, about.id.size()))),
      .message = kept(result.found.message),
      .slot = device.slot,
      .of_case = kept(properties_of(result.found)),
      .of_device = device.properties};
}

void SeriesCollector::add(const std::string& path, const RunResults& results) {
  const RunHeader& run = results.run;
  const std::time_t seconds = start_of(run);
  const Properties* properties = kept(properties_of(run));
  HistoryRun entry{.path = path,
                   .started = run.started,
                   .machine = run.machine.name.value_or(""),
                   .suite = run.suite,
                   .commit = property_of(*properties, "commit"),
                   .complete = run.complete,
                   .seconds = seconds,
                   .is_filtered = run.request.selection.has_value(),
                   .properties = properties};
  std::map<std::string, Device> devices;
  for (const RunDevice& device : run.devices)
    entry.slots.push_back(*devices.emplace(device.id, identify(run, device)).first->second.slot);

  for (const Contest& contest : results.contests) {
    Words searched;
    for (const Result& result : contest) {
      const Case& about = result.about;
      if (result.found.status == Status::skipped) continue;
      // Of a search, only each solution's best candidate counts.
      if (about.stage != Stage::none && !add_once(searched, about.solution)) continue;
      auto device = devices.find(about.device_id());
      if (device == devices.end())
        device = devices.emplace(about.device_id(), identify(run, {about.device_id()})).first;
      const Observation seen = observe(result, device->second);
      series_[join({device->second.key, about.problem, about.solution, about.settings}, "\n")]
          .push_back(seen);
      entry.fingerprint += hash64(about.id, static_cast<uint64_t>(seen.time_ns * 1e3));
    }
  }
  runs_.push_back(std::move(entry));
}

RunSeries SeriesCollector::finish() {
  std::vector<size_t> order(runs_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](size_t one, size_t other) {
    return runs_[one].seconds != runs_[other].seconds
               ? runs_[one].seconds < runs_[other].seconds
               : precedes_naturally(runs_[one].path, runs_[other].path);
  });

  RunSeries all;
  std::vector<size_t> places(runs_.size(), SIZE_MAX);
  std::set<std::string> seen;
  for (const size_t index : order) {
    const HistoryRun& run = runs_[index];
    if (!seen.insert(join({run.started, run.machine, std::to_string(run.fingerprint)})).second)
      continue;
    places[index] = all.runs.size();
    all.runs.push_back(run);
  }
  all.copies = runs_.size() - all.runs.size();

  for (auto& [key, series] : series_) {
    for (Observation& each : series) each.run = places[each.run];
    std::erase_if(series, [](const Observation& each) { return each.run == SIZE_MAX; });
    std::ranges::sort(series, {}, &Observation::run);
    for (auto& [suite, part] : by_suite(series, all.runs))
      add_by_knobs(std::move(part), all.series);
  }
  return all;
}

}  // namespace assay::host
