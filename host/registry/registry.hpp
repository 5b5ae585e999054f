// The plugins that are installed, and which of them wins each name.
#pragma once

#include <array>

#include "host/registry/offers.hpp"

namespace assay::host {

enum class PluginState { loaded, shadowed, refused };
constexpr std::array<std::string_view, 3> names_of(PluginState /*type*/) {
  return {"loaded", "shadowed", "refused"};
}

struct FoundPlugin {
  std::string name;
  std::string version;
  std::string file;
  PluginState state = PluginState::loaded;
  std::string reason;   ///< Why it, or a part of it, is not used.
  Words shadowed_by{};  ///< The files that come first with its name, or with a table's.
};

/// The folders of plugins, the strongest first: those of --plugin-path, of ASSAY_PLUGIN_PATH, the
/// user's and the installation's. The working folder is never searched unasked. Throws InputError
/// if one of the first kind is not a folder.
Words search_path(Words folders);

/// The files in them that may be plugins.
Words plugin_files(const Words& folders);

/// Add plugins in the order of the search: the first of a name wins.
struct Registry : Offers {
  std::vector<FoundPlugin> plugins;

  void add(const std::string& file, PluginOffers offers);
  void refuse(const std::string& file, const std::string& reason);

  /// One for each name.
  std::vector<const SolutionOffer*> solutions_for(const std::string& workload,
                                                  const BackendOffer& backend) const;
  /// Every fact that a device of some backend may have.
  Words fact_names() const;
};

}  // namespace assay::host
