#include "host/fleet/retests.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fmt/core.h>

#include <assay/error.hpp>

#include "common/files.hpp"
#include "host/fleet/hostlist.hpp"

namespace assay::host {
namespace {

/// As node3, node3-again and tuesday/node3 are, and node31 is not.
bool is_filed_under_its_host(const RunOrigin& run) {
  const std::string host = without_domain(run.host);
  const std::string label = "/" + run.label + "/";
  const auto is_in_word = [&](size_t at) {
    return std::isalnum(static_cast<unsigned char>(label[at])) != 0;
  };
  if (!is_host_name(host)) return false;
  for (size_t at = label.find(host); at != std::string::npos; at = label.find(host, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + host.size())) return true;
  }
  return false;
}

/// One host name is not enough: containers and cloned machines share theirs, and taking them for
/// one would hide the bad ones.
bool are_of_one_machine(const RunOrigin& one, const RunOrigin& other) {
  const bool are_siblings = folder_of(one.label) == folder_of(other.label);
  if (are_siblings && one.is_in_roster && other.is_in_roster) return false;
  const bool shares_a_device = std::ranges::any_of(
      one.uuids, [&](const std::string& uuid) { return other.uuids.contains(uuid); });
  if (shares_a_device) return is_filed_under_its_host(one) || is_filed_under_its_host(other);
  return is_filed_under_its_host(one) && is_filed_under_its_host(other) &&
         (are_siblings || one.uuids.empty() || other.uuids.empty());
}

}  // namespace

std::string earlier_runs_of(const std::string& node_folder) {
  return fmt::format("{}/.earlier/{}", folder_of(node_folder), name_in(node_folder));
}

void set_run_aside(const std::string& node_folder) {
  const std::string earlier = earlier_runs_of(node_folder);
  make_folder(earlier);
  if (!exists(node_folder)) return;
  int number = 1;
  while (exists(path_from(earlier, std::to_string(number)))) ++number;
  if (std::rename(node_folder.c_str(), path_from(earlier, std::to_string(number)).c_str()) != 0)
    throw Failed(
        fmt::format("cannot move {} to {}: {}", node_folder, earlier, std::strerror(errno)));
}

RunOrigin::RunOrigin(std::string its_label, const RunDigest& digest, bool is_in_a_roster)
    : label(std::move(its_label)),
      host(digest.run.machine.name.value_or("")),
      started(digest.configuration.started.value_or(0)),
      is_in_roster(is_in_a_roster) {
  for (const RunDevice& device : digest.run.devices) {
    if (const auto uuid = Facts(device.facts).uuid()) uuids.insert(*uuid);
  }
}

std::map<std::string, std::string> superseded_runs(const std::vector<RunOrigin>& runs) {
  std::map<std::string, std::vector<const RunOrigin*>> by_host;
  for (const RunOrigin& run : runs) by_host[run.host].push_back(&run);
  std::map<std::string, std::string> superseded;
  for (const RunOrigin& run : runs) {
    const RunOrigin* newest = &run;
    for (const RunOrigin* other : by_host[run.host]) {
      if (other->started > newest->started && are_of_one_machine(run, *other)) newest = other;
    }
    if (newest != &run) superseded[run.label] = newest->label;
  }
  return superseded;
}

}  // namespace assay::host
