#include "host/gate/old_checkout.hpp"

#include "host/suite/suite_reader.hpp"
#include "host/system/files.hpp"

namespace assay::host {

OldCheckout::OldCheckout(std::string new_folder, std::string old_folder)
    : new_folder_(std::move(new_folder)), old_folder_(std::move(old_folder)) {}

/// By the path as it is written first: a build folder is often a link to somewhere else.
std::optional<std::string> OldCheckout::counterpart_of(const std::string& path) const {
  for (const auto resolved : {absolute_path, real_path}) {
    std::string counterpart = real_path(
        path_from(resolved(old_folder_), relative_path(resolved(new_folder_), resolved(path))));
    if (exists(counterpart) && counterpart != real_path(path)) return counterpart;
  }
  return std::nullopt;
}

Words OldCheckout::search_path(Words folders) const {
  for (std::string& folder : folders) folder = counterpart_of(folder).value_or(folder);
  return folders;
}

/// An absolute path may stand alone, or end a flag such as -I/path or -Wl,-rpath,/path.
NodePtr OldCheckout::with_old_paths(const Node& node) const {
  Node moved = node;
  const size_t start = node.text.find('/');
  const bool ends_flag =
      node.text.starts_with('-') &&
      (start == 2 || (start != std::string::npos &&
                      (node.text[start - 1] == '=' || node.text[start - 1] == ',')));
  if (start == 0 || ends_flag) {
    const std::string path = node.text.substr(start);
    moved.text = node.text.substr(0, start) + counterpart_of(path).value_or(path);
  }
  for (NodePtr& item : moved.items) item = with_old_paths(*item);
  for (Node::Member& member : moved.members) member.value = with_old_paths(*member.value);
  return share(std::move(moved));
}

Suite OldCheckout::suite(Suite suite, std::optional<Suite> counterpart) const {
  Words new_folders;
  for (const OwnPart* part : own_parts_of(suite)) add_once(new_folders, part->folder);
  Suite old = counterpart ? std::move(*counterpart) : std::move(suite);
  for (OwnPart* part : own_parts_of(old)) {
    // Even if there is no such folder: its kernels are then new.
    if (contains(new_folders, part->folder)) {
      part->folder = real_path(
          path_from(real_path(old_folder_), relative_path(real_path(new_folder_), part->folder)));
    }
    part->keys = with_old_paths(*part->keys);
  }
  return old;
}

bool share_all_code(const PlannedCase& one, const PlannedCase& other) {
  const auto is_same = [](const Offer* first, const Offer* second) {
    const PartDefinition ours = first->table.definition.value_or(PartDefinition{});
    const PartDefinition theirs = second->table.definition.value_or(PartDefinition{});
    return first->table.file == second->table.file && ours.files == theirs.files &&
           ours.tree == theirs.tree;
  };
  return is_same(one.backend, other.backend) && is_same(one.workload, other.workload) &&
         is_same(one.solution, other.solution) && one.knobs == other.knobs;
}

}  // namespace assay::host
