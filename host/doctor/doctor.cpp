#include "host/doctor/doctor.hpp"

#include <algorithm>

#include "host/doctor/environment.hpp"
#include "host/doctor/installation.hpp"
#include "host/pipeline/printout.hpp"
#include "host/run/interrupt.hpp"
#include "host/system/record.hpp"

namespace assay::host {

int run_doctor(Context& context, bool as_json) {
  search_path(context.plugin_folders);  // A wrong folder is no fault of the installation.
  catch_interrupts();
  Findings findings;
  try {
    findings = examine_installation(context.discovery());
    for (Finding& each : examine_environment(context.discovery()))
      findings.push_back(std::move(each));
  } catch (const Failed& failure) {
    findings.push_back({Severity::fault, "assay", failure.what(), "install assay again"});
  } catch (const InputError& error) {
    findings.push_back({Severity::fault, "assay", error.what(), "install assay again"});
  }

  const auto count = [&](Severity severity) {
    return static_cast<uint64_t>(std::ranges::count(findings, severity, &Finding::severity));
  };
  std::vector<Words> rows;
  for (const Finding& each : findings) {
    rows.push_back({name_of(each.severity), each.subject,
                    each.message + (each.mend.empty() ? "" : "\nmend: " + each.mend)});
  }
  const bool passed = count(Severity::fault) == 0;
  Printout{rows, Value::Map{{"format", 1}, {"passed", passed}, {"findings", to_value(findings)}}}
      .print(as_json);
  log(passed ? LogLevel::terse : LogLevel::error, counted(count(Severity::fault), "fault") + ", " +
                                                      counted(count(Severity::warning), "warning"));
  return exit_status(passed);
}

}  // namespace assay::host
