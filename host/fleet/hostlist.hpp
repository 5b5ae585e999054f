// Lists of hosts as Slurm writes them: node[01-03,07],login1
#pragma once

#include "common/words.hpp"

namespace assay::host {

/// Each name once. Throws Invalid.
Words expand_hostlist(std::string_view text);
/// Leaves out invalid host names.
std::string compress_hostlist(const Words& names);

/// Such a name is also safe as a folder's, and as a program's argument.
bool is_host_name(std::string_view name);

inline std::string without_domain(const std::string& host) {
  return host.substr(0, host.find('.'));
}

/// So that node9 comes before node10.
bool precedes_naturally(std::string_view one, std::string_view other);

}  // namespace assay::host
