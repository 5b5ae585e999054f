#include "host/tune/recorded_space.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <unistd.h>

#include "host/plan/grid.hpp"
#include "host/report/json_lint.hpp"
#include "host/report/saved_run.hpp"
#include "host/results/serial.hpp"
#include "host/suite/diagnostics.hpp"
#include "host/system/files.hpp"
#include "host/system/input_files.hpp"

namespace assay::host {
namespace {

constexpr const char* recorded_name = "recorded";  // The backend and the solution of other tuners.

const Words& energy_keys() {
  static const Words keys{"energy", "nvml_energy", "ps_energy"};
  return keys;
}

bool is_amount(const Value& value) {
  return value.is_number() && value.real() > 0 && value.real() < 1e20;
}

RecordedSetting failed_setting(Value knobs, Status status, const Value& cause) {
  return {std::move(knobs), status,
          "it failed in the recording" + (cause.is_text() ? ": " + cause.text() : "")};
}

/// "fft" for "spaces/fft.json.gz".
std::string bare_name(const std::string& path) {
  return stem_of(path.ends_with(".gz") ? stem_of(path) : path);
}

RecordedSpace space_of_one(const std::string& path, const Value& kernel, const Value& device,
                           Value params, std::vector<RecordedSetting> settings) {
  if (settings.empty()) throw Failed("it holds no setting");
  const auto text_or_name = [&](const Value& text) {
    return text.is_text() && !text.text().empty() ? text.text() : bare_name(path);
  };
  Case about;
  about.workload = text_or_name(kernel);
  about.problem = about.workload + bracketed(params);
  about.params = std::move(params);
  about.backend = about.solution = recorded_name;
  about.device = 0;
  about.id = about.id_with("");
  RecordedSpace space{bare_name(path),
                      {{about.device_id(), about.backend, 0,
                        Value::Map{{"name", text_or_name(device)}, {"kind", "other"}}}},
                      {}};
  space.solutions.push_back({std::move(about), {}, std::move(settings)});
  return space;
}

RecordedSetting cached_setting(const Value& entry, const Value::List& names) {
  Value::Map knobs;
  knobs.reserve(names.size());
  for (const Value& name : names) {
    if (!entry.has(name.text())) throw Failed("an entry of its cache has no " + name.text());
    knobs.emplace_back(name.text(), entry[name.text()]);
  }
  const Value& time_ms = entry["time"];
  if (entry.has("__error__") || !is_amount(time_ms))
    return failed_setting(std::move(knobs), Status::failed, entry["__error__"].otherwise(time_ms));
  RecordedSetting setting{.knobs = std::move(knobs), .times_ns = {time_ms.real() * 1e6}};
  for (const std::string& key : energy_keys()) {
    if (is_amount(entry[key])) setting.joules = entry[key].real();
  }
  return setting;
}

RecordedSpace read_cache(std::string text, const std::string& path) {
  // Kernel Tuner closes the file's brackets only when its search ends.
  text.resize(text.find_last_not_of(" \r\n") + 1);
  if (text.ends_with(',')) text.replace(text.size() - 1, 1, "}}");
  const Value file = from_json(lint_json(std::move(text)));
  std::vector<RecordedSetting> settings;
  settings.reserve(file["cache"].map().size());
  for (const auto& [key, entry] : file["cache"].map())
    settings.push_back(cached_setting(entry, file["tune_params_keys"].list()));

  const Value& size = file["problem_size"];
  Value params = Value::Map{};
  for (const Value& each : size.type() == ASSAY_VALUE_LIST ? size.list() : Value::List{size}) {
    const size_t axis = params.map().size();
    if (each.is_integer() && axis < 3) params.set(std::string(1, "xyz"[axis]), each);
  }
  return space_of_one(path, file["kernel_name"], file["device_name"], std::move(params),
                      std::move(settings));
}

double ns_per(const Value& unit) {
  static const std::map<std::string, double> units{
      {"nanoseconds", 1},   {"ns", 1},   {"microseconds", 1e3}, {"us", 1e3}, {"milliseconds", 1e6},
      {"miliseconds", 1e6}, {"ms", 1e6}, {"seconds", 1e9},      {"s", 1e9}};
  const auto found = units.find(lower(unit.text()));
  if (found == units.end()) throw Failed("its unit of time is " + in_quotes(unit.text()));
  return found->second;
}

/// Its time is in the file's unit, unless it sets `unit`.
RecordedSetting t4_setting(const Value& entry, Value& unit) {
  if (!entry.has("configuration")) throw Failed("one of its results has no configuration");
  RecordedSetting setting{entry["configuration"].map()};
  const Value invalidity = entry["invalidity"].otherwise("correct");
  if (invalidity != "correct") {
    const Status status = invalidity == "correctness"   ? Status::wrong
                          : invalidity == "timeout"     ? Status::timeout
                          : invalidity == "constraints" ? Status::skipped
                                                        : Status::failed;
    return failed_setting(std::move(setting.knobs), status, invalidity);
  }
  Value time;
  if (const auto runtimes = from_value<std::vector<double>>(entry["times"]["runtimes"]);
      !runtimes.empty())
    time = mean(runtimes);
  for (const Value& each : entry["measurements"].list()) {
    if (contains(energy_keys(), each["name"].text()) && is_amount(each["value"]) &&
        (!each["unit"].is_text() ||
         contains({"", "j", "joule", "joules"}, lower(each["unit"].text()))))
      setting.joules = each["value"].real();
    if (each["name"] != "time") continue;
    time = each["value"];
    if (each["unit"].otherwise("") != "") unit = each["unit"];
  }
  if (!is_amount(time)) return failed_setting(std::move(setting.knobs), Status::failed, time);
  setting.times_ns = {time.real()};
  return setting;
}

RecordedSpace read_t4(const std::string& text, const std::string& path) {
  std::vector<RecordedSetting> settings;
  Value::List units;
  Words problems;
  const Value rest = from_json(lint_json(text), "results", [&](const Value& entry) {
    settings.push_back(t4_setting(entry, units.emplace_back()));
    if (entry["problem"].is_text()) add_once(problems, entry["problem"].text());
  });
  if (problems.size() > 1)
    throw Failed("it mixes several problems; replay the run that it was written from");
  const Value usual_unit = rest["metadata"]["timeunit"].otherwise("ms");
  for (size_t place = 0; place < settings.size(); ++place) {
    for (double& time : settings[place].times_ns)
      time *= ns_per(units[place].otherwise(usual_unit));
  }
  return space_of_one(path, {}, {}, Value::Map{}, std::move(settings));
}

RecordedSetting setting_of(const Result& result) {
  const Round& found = result.found;
  RecordedSetting setting{found.knobs.otherwise(Value::Map{})};
  if (!result.time) return {setting.knobs, found.status, found.message};
  setting.times_ns = result.round_medians_ns;
  if (is_amount(found.metrics["joules_per_op"]))
    setting.joules = found.metrics["joules_per_op"].real();
  return setting;
}

RecordedSpace space_of_run(RunResults results) {
  if (!results.run.runs.empty()) throw Failed("it holds several runs side by side");
  RecordedSpace space{results.run.suite, results.run.devices, {}};
  std::map<std::string, size_t> places;
  for (Contest& contest : results.contests) {
    // In the order of their measuring: in that of rank, a search would start at the best.
    std::ranges::sort(contest, {}, [](const Result& each) {
      return std::pair(each.try_number, each.solution_index);
    });
    for (const Result& result : contest) {
      if (!result.time && result.found.knobs.map().empty()) continue;
      const auto [place, is_new] = places.try_emplace(result.about.id_with(""), places.size());
      if (is_new) space.solutions.push_back({result.about});
      RecordedSolution& solution = space.solutions[place->second];
      solution.about.id = place->first;
      if (result.found.work) solution.work = result.found.work;
      solution.settings.push_back(setting_of(result));
    }
  }
  if (space.solutions.empty()) throw Failed("it holds no setting");
  return space;
}

}  // namespace

RecordedSpace read_recorded_space(const std::string& path) {
  if (is_folder(path)) return space_of_run(load_run(path));
  note_input_file(path, "a recorded space");
  try {
    const Descriptor file = open_saved(path);
    std::string text = read_to_end(file.get(), "it");
    const auto has_key = [&](const char* key) { return text.find(key) != std::string::npos; };
    if (has_key("\"tune_params_keys\"")) return read_cache(std::move(text), path);
    if (has_key("\"invalidity\"")) return read_t4(text, path);
    if (!has_key("\"format\""))
      throw Failed("it is not a Kernel Tuner cache, a T4 results file or an assay run");
    lseek(file.get(), 0, SEEK_SET);
    return space_of_run(read_saved_run(file, path));
  } catch (const std::exception& fault) {
    throw InputError(Position::of(path), std::string("cannot replay it: ") + fault.what());
  }
}

}  // namespace assay::host
