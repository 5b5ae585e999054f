#include "host/results/tunings.hpp"

#include <set>

#include <assay/error.hpp>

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
  for (const Contest& contest : results.contests) {
    if (!finished.contains(contest.front().about.contest())) continue;
    for (const Result& result : contest) {
      if (!result.time) continue;
      TuningRecord record =
          record_for(result.about, results.run.facts_of(result.about.device_id()));
      record.knobs = result.found.knobs.otherwise(Value::Map{});
      record.time_ns = result.time->median;
      record.winner = result.rank == 0;
      if (const auto hash = code_hashes.find(result.about.id_with("")); hash != code_hashes.end())
        record.code = hash->second;
      record.standing = result.standing;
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

const Value* Tunings::knobs_for(const Case& about, const Value& facts) const {
  const auto found = records_.find(key_of(record_for(about, facts)));
  return found != records_.end() ? &found->second.knobs : nullptr;
}

bool Tunings::is_of_other_code(const Case& about, const Value& facts,
                               const std::string& code_hash) const {
  const auto found = records_.find(key_of(record_for(about, facts)));
  return found != records_.end() && found->second.code.value_or(code_hash) != code_hash;
}

std::string Tunings::json() const {
  Words lines;
  for (const auto& [key, record] : records_) lines.push_back("\n  " + to_json(to_value(record)));
  return "{\"format\": " + std::to_string(tunings_format) + ",\n \"records\": [" +
         join(lines, ",") + "]}\n";
}

}  // namespace assay::host
