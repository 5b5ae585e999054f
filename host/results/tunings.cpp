#include "host/results/tunings.hpp"

#include <set>

#include <assay/error.hpp>

#include "host/results/problem_distance.hpp"
#include "host/results/serial.hpp"
#include "host/system/input_files.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

constexpr uint64_t tunings_format = 1;

struct TuningsFile {
  Value format;
  std::optional<Value> records;  ///< They are read only once the format is known.
  ASSAY_FIELDS(format, records)
};

TuningRecord record_for(const Case& about, const Value& facts) {
  return {about.problem, about.backend, Facts(facts).name().value_or(""), about.settings,
          about.solution};
}

std::string key_of(const TuningRecord& record) {
  return join({record.problem, record.backend, record.model, record.settings, record.solution, ""},
              "\n");
}

TuningRecord read_record(const Value& entry) {
  try {
    auto record = from_value<TuningRecord>(entry);
    if (record.knobs.type() != ASSAY_VALUE_MAP) throw std::invalid_argument("it has no knobs");
    if (record.params.type() != ASSAY_VALUE_MAP) record.params = params_in_id(record.problem);
    return record;
  } catch (const std::invalid_argument& fault) {
    throw Failed("the record " + to_json(entry) + ": " + fault.what());
  }
}

}  // namespace

Tunings::Tunings(const RunResults& results, const std::map<std::string, std::string>& code_hashes) {
  std::set<std::string> finished;
  for (const TunedProblem& problem : results.run.tuning.value().problems)
    finished.insert(problem.search.id);
  std::map<std::string, const ProblemCost*> common;  // By contest.
  for (const CommonSetting& setting : results.run.tuning.value().common) {
    for (const ProblemCost& each : setting.problems)
      common[each.problem + setting.device + setting.settings] = &each;
  }
  for (const Contest& contest : results.contests) {
    if (!finished.contains(contest.front().about.contest())) continue;
    const Case& first = contest.front().about;
    const ProblemCost* shared = common[first.problem + first.device_id() + first.settings];
    std::vector<const Result*> order;
    for (const Result& each : contest)
      order.insert(shared != nullptr && each.about.id == shared->id ? order.begin() : order.end(),
                   &each);
    for (const Result* each : order) {
      const Result& result = *each;
      if (!result.time) continue;
      TuningRecord record =
          record_for(result.about, results.run.facts_of(result.about.device_id()));
      record.knobs = result.found.knobs.otherwise(Value::Map{});
      record.time_ns = result.time->median;
      record.winner = each == order.front();
      if (const auto hash = code_hashes.find(result.about.id_with("")); hash != code_hashes.end())
        record.code = hash->second;
      record.standing = result.standing;
      record.params = result.about.params;
      records_.emplace(key_of(record), record);
    }
  }
}

Tunings::Tunings(std::string_view text, const std::string& path) {
  note_input_file(path, "a tuning record");
  try {
    const auto file = from_value<TuningsFile>(from_json(text));
    require_format(file.format, tunings_format);
    if (!file.records) throw Failed("it has no \"records\"");
    for (const Value& entry : file.records->list()) {
      const TuningRecord record = read_record(entry);
      records_.emplace(key_of(record), record);
    }
  } catch (const std::exception& fault) {
    throw Failed(path + " is not a tuned.json that this assay can read: " + fault.what());
  }
}

std::vector<const TuningRecord*> Tunings::records_for(const Case& about, const Value& facts) const {
  TuningRecord wanted = record_for(about, facts);
  if (const auto own = records_.find(key_of(wanted)); own != records_.end()) return {&own->second};
  std::multimap<double, const TuningRecord*> by_distance;
  for (const auto& [key, record] : records_) {
    wanted.problem = record.problem;
    if (key != key_of(wanted) || record.knobs.map().empty()) continue;
    const ProblemDistance distance =
        distance_between(record.problem, record.params, about.problem, about.params);
    if (distance.kinds == 0) by_distance.emplace(distance.sizes, &record);
  }
  std::vector<const TuningRecord*> nearest;
  for (const auto& [distance, record] : by_distance) nearest.push_back(record);
  return nearest;
}

std::vector<TuningRecord> Tunings::records() const {
  std::vector<TuningRecord> all;
  all.reserve(records_.size());
  for (const auto& [key, record] : records_) all.push_back(record);
  return all;
}

std::string Tunings::json() const {
  Words lines;
  for (const auto& [key, record] : records_) lines.push_back("\n  " + to_json(to_value(record)));
  return "{\"format\": " + std::to_string(tunings_format) + ",\n \"records\": [" +
         join(lines, ",") + "]}\n";
}

}  // namespace assay::host
