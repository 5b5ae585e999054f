#include "common/descriptor.hpp"
#include "host/cli/columns.hpp"
#include "host/cli/commands.hpp"
#include "host/doctor/conditions.hpp"
#include "host/doctor/installation.hpp"
#include "host/results/serial.hpp"
#include "host/run/interrupt.hpp"

namespace assay::host {

int doctor_command(const ListArguments& arguments) {
  const bool is_json = wants_json(arguments.format);
  const Words folders = search_path(arguments.plugin_folders);
  catch_interrupts();
  Findings findings;
  try {
    Discovery discovery(folders);
    findings = examine_installation(discovery);
    for (Finding& each : examine_conditions(discovery)) findings.push_back(std::move(each));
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
  print(
      is_json
          ? to_json(Value::Map{{"format", 1}, {"passed", passed}, {"findings", to_value(findings)}},
                    /*indented=*/true) +
                "\n"
          : in_columns(rows));
  log(passed ? LogLevel::terse : LogLevel::error, counted(count(Severity::fault), "fault") + ", " +
                                                      counted(count(Severity::warning), "warning"));
  return passed ? exit_success : exit_failure;
}

}  // namespace assay::host
