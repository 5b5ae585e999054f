#include "host/fleet/link_report.hpp"

#include "host/report/stream.hpp"
#include "host/report/write_each.hpp"
#include "host/run/interrupt.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {

void stream(const LinkVerdicts& verdicts, const Listener& listener) {
  listener.send("links", to_value(verdicts));
  for (const LinkNode& node : verdicts.nodes) listener.send("node", to_value(node));
  listener.send("links_end", Value::Map{});
}

double parse_gbps(const std::string& text) {
  if (!text.ends_with("B/s"))
    throw Invalid("write a rate in bytes a second, such as 20GB/s; 100 Gbit/s is 12.5GB/s");
  const double bytes = parse_real(text.substr(0, text.size() - 2), Counting::bytes);
  if (bytes <= 0) throw Invalid("it must be above 0");
  return bytes / 1e9;
}

int write_link_reports(const std::vector<ReportRequest>& reports, const LinkRecord& record,
                       const LinkLimits& limits) {
  const LinkVerdicts verdicts = judge_links(record, limits);
  const bool is_written = write_each(reports, links_stream, verdicts);
  if (is_written && verdicts.verdict() == LinkVerdict::unsure && first_interrupt() == 0)
    return exit_inconclusive;
  return exit_status(is_written && verdicts.verdict() == LinkVerdict::ok);
}

}  // namespace assay::host
