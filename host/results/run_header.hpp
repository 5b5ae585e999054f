// The `run` of a journal and of the results document. docs/results.md describes its keys.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/words.hpp"
#include "host/abi/facts.hpp"
#include "host/results/case.hpp"
#include "host/results/total.hpp"
#include "host/system/record.hpp"

namespace assay::host {

struct Machine {
  std::optional<std::string> name{};
  std::optional<std::string> system{};
  std::optional<std::string> architecture{};
  Value cpus{};  ///< Only of an imported run.
  Value other_keys{};
  ASSAY_FIELDS(name, system, architecture, cpus, other_keys)
};

struct RunDevice {
  std::string id;         ///< "cpu:0"
  std::string backend{};  ///< This and the index are unknown in an imported run.
  std::optional<uint64_t> index{};
  Value facts{};

  std::string name() const { return Facts(facts).name().value_or(""); }

  static constexpr std::array required_keys{"id"};
  static void fields(auto& self, auto&& field) {
    field("id", self.id);
    field("backend", self.backend, Unset::omitted_if_default);
    field("index", self.index);
    field(other_keys_name, self.facts);
  }
};

struct RunPlugin {
  std::string name;
  std::optional<std::string> version{};
  std::optional<std::string> file{};
  std::optional<std::string> hash{};
  Value other_keys{};
  ASSAY_FIELDS(name, version, file, hash, other_keys)
};

struct SourceFile {
  std::string file;
  std::string hash;  ///< Empty if it could not be read.
  ASSAY_FIELDS(file, hash)
};

/// What --solution and --filter gave.
struct RunSelection {
  Words solutions;
  Words filters;
  ASSAY_FIELDS(solutions, filters)
};

/// What was asked for, which is the same on every machine. An anonymous run lacks the first two.
struct RunRequest {
  std::optional<std::vector<SourceFile>> sources{};
  Value resolved_suite{};  ///< A suite, as a user might have written it.
  std::optional<RunSelection> selection{};
  bool parallel = false;

  static void fields(auto& self, auto&& field) {
    field("sources", self.sources);
    field("resolved_suite", self.resolved_suite);
    field("selection", self.selection);
    field("parallel", self.parallel, Unset::omitted_if_default);
  }
};

/// One way in which a machine is not what its suite requires.
struct Unmet {
  std::optional<std::string> device;  ///< None for a count.
  std::string key;
  Value value;
  std::string reason;
  ASSAY_FIELDS(device, key, value, reason)
};

/// The end of the search for one problem on one device.
struct SearchRecord {
  std::string id;         ///< Its cases' contest.
  double candidates = 0;  ///< How many there were to choose from.
  uint64_t tried = 0;
  Duration took{};
  /// The budget and the search are the run's, unless it was resumed with others.
  std::optional<std::string> budget{};
  std::optional<std::string> search{};
  Words seeds{};  ///< The problems whose winners it started with.

  static void fields(auto& self, auto&& field) {
    field("id", self.id);
    field("budget", self.budget);
    field("search", self.search);
    field("candidates", self.candidates);
    field("tried", self.tried);
    field("took_ns", self.took);
    field("seeds", self.seeds, Unset::omitted_if_default);
  }
};

struct KnobEffect {
  std::string solution;
  std::string knob;
  double ratio = 1;  ///< The cost with its worst value over that with its best, all else equal.
  Value best;
  ASSAY_FIELDS(solution, knob, ratio, best)
};

struct TunedProblem {
  SearchRecord search;
  std::optional<std::string> winner;
  std::optional<uint64_t> winner_try{};  ///< The try that found it, from 1.
  std::vector<KnobEffect> effects{};

  static void fields(auto& self, auto&& field) {
    SearchRecord::fields(self.search, field);
    field("winner", self.winner, Unset::null);
    field("winner_try", self.winner_try);
    field("effects", self.effects, Unset::omitted_if_default);
  }
};

struct ProblemCost {
  std::string problem;
  std::string id;    ///< Of the common setting's case.
  double ratio = 1;  ///< Its cost over that of the problem's winner.
  ASSAY_FIELDS(problem, id, ratio)
};

/// The candidate that is best over all the problems of a workload, on one device.
struct CommonSetting {
  std::string workload;
  std::string device;
  std::string settings;
  std::optional<std::string> solution{};  ///< None if no candidate serves every problem.
  Value knobs{};
  std::optional<double> ratio{};  ///< The geometric mean of the problems'.
  std::vector<ProblemCost> problems{};
  ASSAY_FIELDS(workload, device, settings, solution, knobs, ratio, problems)
};

struct Tuning {
  Value budget{};  ///< As the user spelt it.
  std::string search{};
  uint64_t seed = 0;
  Objective objective = Objective::time;
  std::optional<std::string> across{};
  std::vector<TunedProblem> problems{};  ///< Those whose search has ended.
  std::vector<CommonSetting> common{};   ///< With `across`.

  static void fields(auto& self, auto&& field) {
    field("budget", self.budget, Unset::null);
    field("search", self.search);
    field("seed", self.seed);
    field("objective", self.objective, Unset::omitted_if_default);
    field("across", self.across);
    field("problems", self.problems);
    field("common", self.common, Unset::omitted_if_default);
  }
};

struct PeerShare {
  std::string solution;
  uint64_t measured = 0;  ///< The problems in which the peer has a time.
  uint64_t faster = 0;    ///< Those in which the scored solution is right, and surely faster.
  ASSAY_FIELDS(solution, measured, faster)
};

/// How one solution fared over all the problems of a workload, on one device.
struct Shares {
  std::string workload;
  std::string device;
  std::string settings;
  std::string solution;
  uint64_t problems = 0;
  uint64_t right = 0;
  std::vector<PeerShare> peers{};
  ASSAY_FIELDS(workload, device, settings, solution, problems, right, peers)
};

/// Of `assay load`.
struct LoadSettings {
  Duration duration{};
  double max_temperature_c = 0;
  std::string profile;  ///< As TOML.
  ASSAY_FIELDS(duration, max_temperature_c, profile)
};

struct RunHeader {
  std::string suite{};
  std::string description{};
  std::string started{};
  bool complete = false;
  std::string version{};
  std::optional<uint64_t> seed{};
  Machine machine{};
  std::vector<RunDevice> devices{};
  std::vector<RunPlugin> plugins{};
  std::optional<uint64_t> roofline_version{};  ///< None in a run of release 0.1.0.
  Value metadata{};
  Words command{};
  RunRequest request{};
  std::vector<Unmet> unmet{};
  std::optional<LoadSettings> load{};
  std::optional<Tuning> tuning{};
  std::vector<Shares> shares{};
  std::vector<Total> totals{};
  std::optional<std::string> replayed{};  ///< The file whose times stand in for measuring.
  Words resumed{};
  std::optional<Words> libraries{};
  std::vector<RunHeader> runs{};  ///< Those that stand side by side in this one, each with a label.
  std::string label{};
  std::string made_by{};  ///< The program of an imported run.
  std::string build_type{};
  Value other_keys{};  ///< Those of a later version, or of a user's script.

  /// Null if it has none with that id.
  const RunDevice* device(std::string_view id) const;
  /// The same device's facts, or a null value.
  const Value& facts_of(std::string_view id) const;

  static void fields(auto& self, auto&& field) {
    const Unset if_any = Unset::omitted_if_default;
    field("suite", self.suite);
    field("description", self.description);
    field("started", self.started, if_any);
    field("complete", self.complete);
    field("version", self.version, if_any);
    field("seed", self.seed);
    field("machine", self.machine, if_any);
    field("devices", self.devices);
    field("plugins", self.plugins);
    field("roofline_version", self.roofline_version);
    field("metadata", self.metadata);
    field("command", self.command, if_any);
    RunRequest::fields(self.request, field);
    field("unmet", self.unmet, if_any);
    field("load", self.load);
    field("tuning", self.tuning);
    field("shares", self.shares, if_any);
    field("totals", self.totals, if_any);
    field("replayed", self.replayed);
    field("resumed", self.resumed, if_any);
    field("libraries", self.libraries);
    field("runs", self.runs, if_any);
    field("label", self.label, if_any);
    field("made_by", self.made_by, if_any);
    field("build_type", self.build_type, if_any);
    field(other_keys_name, self.other_keys);
  }
};

// These are large, so they are compiled once.
extern template Value to_value(const RunHeader&);
extern template RunHeader from_value(const Value&);

/// Of a saved run. Throws unless it says what was run, and where.
RunHeader read_run_header(const Value& stored);

}  // namespace assay::host
