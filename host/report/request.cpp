#include "host/report/request.hpp"

#include <algorithm>
#include <span>

#include "host/plan/binding.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

Value read_options(const ReporterOffer& reporter, std::span<const std::string> written) {
  FieldTexts given;
  for (const std::string& option : written) {
    const size_t equals = option.find('=');
    const std::string key = option.substr(0, equals);
    if (find_named(reporter.options, key) == nullptr) {
      throw Invalid(unknown_name(reporter.name + " option", key, names_of_each(reporter.options)) +
                    (equals == std::string::npos ? "; for several reports, repeat --format" : ""));
    }
    if (std::ranges::count(given, key, &FieldTexts::value_type::first) > 0)
      throw Invalid(key + " is given twice");
    given.emplace_back(key, equals == std::string::npos ? "true" : option.substr(equals + 1));
  }
  return bind_fields(reporter.options, given, {}).values;
}

ReportRequest read_request(const LocatedText& format, const std::string& kind,
                           const Registry& registry) {
  const size_t colon = std::min(format.text.find(':'), format.text.size());
  const Words parts = split(format.text.substr(0, colon) + ",", ',');
  const std::string& name = parts.front();
  const ReporterOffer* reporter = find_named(registry.reporters, name);
  if (reporter == nullptr) reporter = find_named(registry.reporters, lower(name));
  if (reporter == nullptr)
    throw Invalid(unknown_name("format", name, names_of_each(registry.reporters)));
  if (!contains(reporter->kinds, kind)) {
    Words able;
    for (const ReporterOffer& each : registry.reporters) {
      if (contains(each.kinds, kind)) able.push_back(each.name);
    }
    const std::string kinds = kind == "history"     ? "histories"
                              : kind.ends_with('s') ? kind
                                                    : kind + "s";
    throw Invalid(name + " does not report " + kinds + "; use one of: " + join(able));
  }
  if (colon + 1 == format.text.size())
    throw Invalid("a path must follow the colon in " + in_quotes(format.text));

  const std::string path = colon < format.text.size() ? format.text.substr(colon + 1) : "";
  return {reporter, path == "-" ? "" : path, read_options(*reporter, std::span(parts).subspan(1)),
          format.at};
}

}  // namespace

std::vector<ReportRequest> read_report_requests(const std::vector<LocatedText>& formats,
                                                const char* kind, const Registry& registry,
                                                Diagnostics& diagnostics) {
  std::vector<ReportRequest> requests;
  Words paths;
  for (const LocatedText& format : formats) {
    diagnostics.attempt(format.at, [&] {
      ReportRequest request = read_request(format, kind, registry);
      if (!request.path.empty() && !add_once(paths, real_path(request.path))) {
        throw Invalid("two reports would go to " + request.path + "; give each a path of its own");
      }
      requests.push_back(std::move(request));
    });
  }
  return requests;
}

}  // namespace assay::host
