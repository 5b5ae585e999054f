#include "host/report/request.hpp"

#include "host/plan/binding.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

ReportRequest read_request(const Spelt& format, const Registry& registry) {
  const size_t colon = std::min(format.text.find(':'), format.text.size());
  const std::string name = format.text.substr(0, colon);
  const ReporterOffer* reporter = find_named(registry.reporters, name);
  if (reporter == nullptr) reporter = find_named(registry.reporters, lower(name));
  if (reporter == nullptr)
    throw Invalid(unknown_name("format", name, names_of_each(registry.reporters)));
  if (!contains(reporter->kinds, run_stream)) throw Invalid(name + " does not report runs");
  if (colon + 1 == format.text.size())
    throw Invalid("a path must follow the colon in " + in_quotes(format.text));

  const std::string path = colon < format.text.size() ? format.text.substr(colon + 1) : "";
  return {reporter, path == "-" ? "" : path, bind_fields(reporter->options, {}, {}).values,
          format.at};
}

}  // namespace

std::vector<ReportRequest> read_report_requests(const std::vector<Spelt>& formats,
                                                const Registry& registry,
                                                Diagnostics& diagnostics) {
  std::vector<ReportRequest> requests;
  Words paths;
  for (const Spelt& format : formats) {
    diagnostics.attempt(format.at, [&] {
      ReportRequest request = read_request(format, registry);
      if (!request.path.empty() && !add_once(paths, real_path(request.path))) {
        throw Invalid("two reports would go to " + request.path + "; give each a path of its own");
      }
      requests.push_back(std::move(request));
    });
  }
  return requests;
}

}  // namespace assay::host
