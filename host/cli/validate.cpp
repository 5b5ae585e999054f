#include <assay/text.hpp>

#include "common/descriptor.hpp"
#include "host/cli/suites.hpp"
#include "host/report/request.hpp"
#include "host/run/discovery.hpp"

namespace assay::host {

int validate_command(const SuiteArguments& arguments) {
  Diagnostics diagnostics;
  const std::vector<Suite> suites = read_suites(arguments, diagnostics);
  Discovery discovery(search_path(arguments.plugin_folders));
  std::string verdicts;
  for (const Suite& suite : suites) {
    read_report_requests(suite.output.formats, run_stream, discovery.registry(), diagnostics);
    const Plan plan = check_suite(suite, discovery, diagnostics);
    verdicts += printable(suite.name) + ": valid, with " + counted(plan.size(), "problem") + "\n";
  }
  report_diagnostics(diagnostics, discovery.registry());
  print(verdicts);
  return exit_success;
}

}  // namespace assay::host
