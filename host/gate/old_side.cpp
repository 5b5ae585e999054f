#include "host/gate/old_side.hpp"

#include <algorithm>

#include "host/gate/old_solutions.hpp"
#include "host/suite/suite_file.hpp"
#include "host/suite/suite_reader.hpp"
#include "host/system/files.hpp"

namespace assay::host {

std::optional<size_t> entry_of(const PlannedCase& planned, const Suite& suite) {
  for (size_t place = 0; place < suite.benchmarks.size(); ++place) {
    if (&suite.benchmarks[place].settings == planned.settings) return place;
  }
  return std::nullopt;
}

OldSide::OldSide(const PlannedRun& after, const std::vector<Suite>& suites,
                 const RunArguments& arguments, const std::string& folder,
                 const Words& plugin_folders)
    : after_(after),
      folder_(folder),
      checkout_(after.suite.folder, folder),
      discovery_(checkout_.search_path(search_path(plugin_folders))),
      run_(read_old_suite(suites, arguments.source), old_options(arguments.planning), discovery_,
           diagnostics_) {
  Words faults = diagnostics_.errors();
  for (const FoundPlugin& plugin : discovery_.registry().plugins) {
    if (plugin.state == PluginState::refused)
      faults.push_back(plugin.file + " is not used, as " + plugin.reason);
  }
  for (const std::string& each : plugin_folders) {
    if (!checkout_.counterpart_of(each))
      faults.push_back("there is no folder " + each + ", so it uses the new side's plugins there");
  }
  for (const std::string& id : run_.stale_ids) faults.push_back(id + ": " + stale_tuning);
  for (const std::string& fault : faults) warnings_.push_back("on the old side, " + fault);
}

Suite OldSide::read_old_suite(const std::vector<Suite>& suites, const SuiteArguments& source) {
  Diagnostics diagnostics;
  const NodePtr overrides = overrides_from(source.flags, diagnostics);
  std::vector<Suite> old_suites;
  for (size_t index = 0; index < suites.size(); ++index) {
    // A bundled suite, and the one of --workload, belong to neither checkout.
    const std::string name = index < source.suites.size() ? source.suites[index] : "";
    std::optional<Suite> own;
    std::string lacking;
    if (const auto file = is_file(name) ? checkout_.counterpart_of(name) : std::nullopt) {
      own = read_suite(*load_suite_tree(*file, diagnostics), *overrides, diagnostics);
    } else if (is_file(name) || name == "-") {
      lacking = name == "-" ? "suite" : name_in(name);
      warnings_.push_back("the old side has no " + lacking +
                          " of its own, so its solutions have the new one's keys and knobs");
    }
    lacking_suites_.insert(lacking_suites_.end(), suites[index].benchmarks.size(), lacking);
    old_suites.push_back(checkout_.suite(suites[index], std::move(own)));
  }
  diagnostics.require_none();
  Suite suite = with_solutions_of(join_suites(std::move(old_suites)), after_.suite);
  if (suite.benchmarks.empty())
    throw Failed("the old side's suite has none of these workloads, so nothing could be compared");
  return suite;
}

PlanOptions OldSide::old_options(PlanOptions options) const {
  if (!options.tuned.empty())
    options.tuned = checkout_.counterpart_of(options.tuned).value_or(options.tuned);
  return options;
}

Words OldSide::warnings(const std::vector<CasePair>& pairs) const {
  constexpr size_t most_named = 5;
  Words warnings = warnings_;
  Words shared;
  for (const auto& [before, after] : pairs) {
    if (share_all_code(*before, *after)) shared.push_back(after->about.id);
    const std::string& file = before->solution->table.file;
    const auto expected = checkout_.counterpart_of(folder_of(after->solution->table.file));
    if (expected && folder_of(file) != expected)
      add_once(warnings, "the old side's " + before->about.solution + " is not in " + *expected +
                             ", and comes from " + file);
  }
  const size_t count = shared.size();
  if (count == 0) return warnings;
  if (count == pairs.size()) {
    throw InputError(
        Position::of("--against"),
        "no source or plugin of these cases would come from " + in_quotes(folder_) +
            "; name the suite's folder in another checkout, and build its plugins there, as a "
            "revision has only committed files");
  }
  shared.resize(std::min(count, most_named));
  warnings.push_back(counted(count, "case") +
                     " ran the same files on both sides, so no change could show: " + join(shared) +
                     (count > most_named ? ", and more" : ""));
  return warnings;
}

std::optional<std::string> OldSide::doubt_about(const CasePair& pair) const {
  const PlannedCase& after = *pair.after;
  const std::string& lacking = lacking_suites_.at(entry_of(after, after_.suite).value());
  const bool rests_on_suite = after.solution->is_defined() || !after.space->knobs.empty();
  if (lacking.empty() || !(rests_on_suite || share_all_code(*pair.before, after)))
    return std::nullopt;
  return "the old side has no " + lacking + ", so it ran the new side's " +
         (rests_on_suite ? "keys and knobs" : "code") +
         "; put the suite, as a file with its old keys, in both checkouts";
}

}  // namespace assay::host
