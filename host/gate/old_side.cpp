#include "host/gate/old_side.hpp"

#include "host/suite/top_level.hpp"
#include "host/system/files.hpp"

namespace assay::host {

OldSide::OldSide(const std::string& new_folder, const std::string& old_folder)
    : new_folder_(real_path(new_folder)), old_folder_(real_path(old_folder)) {}

std::string OldSide::counterpart(const std::string& path) const {
  return real_path(path_from(old_folder_, way_from(new_folder_, real_path(path))));
}

Words OldSide::search_path(Words folders) const {
  for (std::string& folder : folders) {
    if (is_folder(counterpart(folder))) folder = counterpart(folder);
  }
  return folders;
}

Suite OldSide::suite(Suite suite) const {
  for (OwnPart* part : own_parts_of(suite)) part->folder = counterpart(part->folder);
  return suite;
}

bool share_all_code(const PlannedCase& one, const PlannedCase& other) {
  const auto is_same = [](const Offer* first, const Offer* second) {
    return first->table.file == second->table.file && first->table.definition["files"] == second->table.definition["files"];
  };
  return is_same(one.backend, other.backend) && is_same(one.workload, other.workload) && is_same(one.solution, other.solution);
}

}  // namespace assay::host
