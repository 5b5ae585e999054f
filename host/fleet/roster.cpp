#include "host/fleet/roster.hpp"

#include "host/fleet/hostlist.hpp"
#include "host/results/serial.hpp"
#include "host/suite/diagnostics.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

constexpr uint64_t roster_format = 1;

}  // namespace

std::string roster_file(const std::string& folder) { return folder + "/roster.json"; }

std::optional<Roster> read_roster(const std::string& folder) {
  const std::string file = roster_file(folder);
  if (!exists(file)) return std::nullopt;
  try {
    const Value document = from_json(read_file(file));
    require_format(document["format"], roster_format);
    Roster roster = from_value<Roster>(document);
    for (const RosterEntry& node : roster.nodes) {
      if (!node.name.empty() && !is_host_name(node.name))
        throw Failed(in_quotes(node.name) + " is not a valid host name");
    }
    return roster;
  } catch (const std::exception& fault) {
    throw InputError(Position::of(file),
                     std::string("this is not a valid roster: ") + fault.what());
  }
}

void write_roster(const std::string& folder, const Roster& roster) {
  Value::Map document = to_value(roster).map();
  document.insert(document.begin(), {"format", roster_format});
  write_file_atomically(roster_file(folder), to_json(document, /*indented=*/true) + "\n");
}

}  // namespace assay::host
