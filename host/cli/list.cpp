#include <algorithm>

#include "common/descriptor.hpp"
#include "host/cli/columns.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/listings.hpp"
#include "host/plan/targets.hpp"
#include "host/results/serial.hpp"

namespace assay::host {
namespace {

std::vector<const BackendOffer*> backends_among(const Words& written, Discovery& discovery) {
  Diagnostics diagnostics;
  Words names;
  for (const std::string& each : written) {
    if (lower(each) == "all") return backends_among({}, discovery);
    diagnostics.attempt(Position::of("--backend"),
                        [&] { names.push_back(backend_called(each, discovery.inventory(false))); });
  }
  diagnostics.require_none();
  std::vector<const BackendOffer*> backends;
  for (const BackendOffer& backend : discovery.registry().backends) {
    if (names.empty() || contains(names, backend.name)) backends.push_back(&backend);
  }
  return backends;
}

}  // namespace

Words listable() { return names_of_each(listers()); }

int list_command(const ListArguments& arguments) {
  const auto lister = std::find_if(listers().begin(), listers().end(), [&](const Lister& each) {
    return each.name == lower(arguments.what);
  });
  if (lister == listers().end())
    throw InputError({}, unknown_name("list", arguments.what, listable()));
  const bool is_json = wants_json(arguments.format);

  Discovery discovery(search_path(arguments.plugin_folders));
  const Listing listing = lister->list(discovery, backends_among(arguments.backends, discovery));
  print(is_json ? to_json(listing.objects, /*indented=*/true) + "\n" : in_columns(listing.rows));
  return exit_success;
}

}  // namespace assay::host
