#include "host/pipeline/context.hpp"

#include "host/system/log.hpp"

namespace assay::host {

Discovery& Context::discovery() {
  return discovery_ ? *discovery_ : discovery_.emplace(search_path(plugin_folders));
}

std::vector<ReportRequest> Context::reports(std::vector<LocatedText> formats, const char* kind) {
  if (formats.empty()) formats.push_back({discovery().catalogue().default_reporter, {}});
  auto requests = read_report_requests(formats, kind, discovery().registry(), diagnostics);
  for (ReportRequest& each : requests) {
    each.is_results_document = std::string_view(kind) == run_stream &&
                               each.reporter->name == discovery().catalogue().results_reporter;
  }
  return requests;
}

void Context::end_checks() {
  for (const FoundPlugin& plugin : discovery().registry().plugins) {
    if (plugin.state == PluginState::refused)
      log(LogLevel::terse, plugin.file + ": warning: not used, as " + plugin.reason);
  }
  for (const std::string& warning : diagnostics.warnings()) log(LogLevel::terse, warning);
  diagnostics.require_none();
  discovery().rest();
}

}  // namespace assay::host
