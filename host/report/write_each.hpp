// Writing any kind of document: one for which there is a function `stream`, as in stream.hpp.
#pragma once

#include <string>
#include <vector>

#include <assay/error.hpp>

#include "host/report/channel.hpp"
#include "host/system/log.hpp"

namespace assay::host {

/// Logs each report that fails, and returns whether none did.
template <class Document>
bool write_each(const std::vector<ReportRequest>& reports, const char* kind,
                const Document& document) {
  bool all_written = true;
  for (const ReportRequest& report : reports) {
    try {
      ReportChannel channel(report, kind);
      stream(document, channel.listener());
      channel.finish();
    } catch (const Error& error) {
      log(LogLevel::error,
          "assay: the " + report.reporter->name + " report was not written: " + error.what());
      all_written = false;
    }
  }
  return all_written;
}

}  // namespace assay::host
