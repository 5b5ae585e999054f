#include "host/fleet/fleet_report.hpp"

#include <algorithm>

#include "host/fleet/baseline_losses.hpp"
#include "host/fleet/folder_layout.hpp"
#include "host/fleet/gathering.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/fleet/link_report.hpp"
#include "host/fleet/roster.hpp"
#include "host/fleet/verdicts.hpp"
#include "host/report/destination.hpp"
#include "host/report/saved_run.hpp"
#include "host/report/stream.hpp"
#include "host/run/interrupt.hpp"

namespace assay::host {
namespace {

int report_links(Context& context, const FleetReportOptions& options, const LinkRecord& record) {
  if (!options.baseline.empty() || !options.nodes.empty())
    context.diagnostics.error(
        {}, options.folder + " holds links, which take neither --baseline nor --nodelist");
  const auto reports = context.reports(options.formats, links_stream);
  context.end_checks();
  require_writable(reports, {link_record_file(options.folder)});
  catch_interrupts();
  return write_link_reports(reports, record, options.laid_over(record.limits));
}

}  // namespace

FleetReport::FleetReport(Context& context, const FleetReportOptions& options)
    : options_(options),
      workloads_(context.discovery().registry().workloads),
      reports_(context.reports(options.formats, fleet_stream)) {
  context.end_checks();
  if (!options.baseline.empty()) past_ = gather(options.baseline, workloads_);
}

void FleetReport::check_destinations() const {
  Words kept = files_of_runs(layout_of(options_.folder).runs);
  kept.push_back(roster_file(options_.folder));
  if (past_) {
    for (std::string& file : files_of_runs(layout_of(options_.baseline).runs))
      kept.push_back(std::move(file));
  }
  require_writable(reports_, kept);
}

std::optional<Health> FleetReport::write_after_measuring() const {
  try {
    return write();
  } catch (const InputError& fault) {
    write_against(nullptr);
    log(LogLevel::error, fault.what());
    return std::nullopt;
  }
}

void FleetReport::add_vanished(FleetDigest& fleet_digest, const FleetDigest& past) const {
  const Words hosts = vanished_hosts(fleet_digest, past);
  if (hosts.empty()) return;
  const bool names_its_nodes =
      !options_.nodes.empty() || layout_of(options_.folder).runs == Words{options_.folder};
  if (names_its_nodes) {
    fleet_digest.fleet().notes.push_back("The baseline also has " + compress_hostlist(hosts) +
                                         ", which this report was not asked for.");
    return;
  }
  for (const std::string& host : hosts) {
    fleet_digest.add_missing(host,
                             "it is in the baseline, and left no run here; if only some nodes were "
                             "tested, name them with --nodelist");
  }
}

std::optional<Health> FleetReport::write_against(const FleetDigest* past) const {
  FleetDigest fleet_digest = gather(options_.folder, workloads_, options_.nodes);
  if (past != nullptr) add_vanished(fleet_digest, *past);
  Fleet fleet =
      judge_fleet(std::move(fleet_digest), options_.tolerance.value_or(Fleet{}.tolerance), past);
  if (past != nullptr) fleet.baseline = options_.baseline;
  if (past == nullptr && past_)
    fleet.notes.emplace_back(
        "The baseline has no device and case in common with this run, so it was left out.");
  catch_interrupts();
  if (!write_reports(reports_, fleet)) return std::nullopt;
  return std::ranges::max_element(fleet.nodes, {}, &FleetNode::verdict)->verdict();
}

int report_fleet(Context& context, const FleetReportOptions& options) {
  if (const auto record = read_link_record(options.folder))
    return report_links(context, options, *record);
  if (options.min_gbps)
    context.diagnostics.error(Position::of("--min-rate"), "it is for a folder of `fleet links`");
  const FleetReport report(context, options);
  report.check_destinations();
  return exit_status(report.write() == Health::ok);
}

}  // namespace assay::host
