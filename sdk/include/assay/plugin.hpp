// A plugin in C++:
//
//   ASSAY_PLUGIN(plugin) { assay::add_workload<VectorAdd>(plugin, {...}); }
//
// assay_add_plugin() in CMake defines the ASSAY_PLUGIN_NAME and ASSAY_PLUGIN_VERSION that it needs.
#pragma once

#include <exception>
#include <string_view>
#include <vector>

#include <assay/host.hpp>
#include <assay/plugin.h>

namespace assay {

/// The tables that a plugin offers.
class Plugin {
 public:
  /// `table` must live as long as the process.
  void add(std::string_view role, const void* table) { tables_.push_back({role, table}); }

  static const assay_plugin* enter(const assay_host* host, const char* name, const char* version,
                                   void (*describe)(Plugin&)) noexcept {
    static const assay_plugin table{sizeof table, ASSAY_ABI_MAJOR, ASSAY_ABI_MINOR,
                                    name,         version,         find};
    if (detail::host != nullptr) return &table;
    detail::host = host;
    try {
      describe(instance());
      return &table;
    } catch (const std::exception& error) {
      warn(error.what());
      return nullptr;
    }
  }

 private:
  struct Offer {
    std::string_view role;
    const void* table;
  };

  static Plugin& instance() {
    static Plugin plugin;
    return plugin;
  }

  static const void* find(const char* role, uint32_t index) noexcept {
    for (const Offer& offer : instance().tables_) {
      if (offer.role == role && index-- == 0) return offer.table;
    }
    return nullptr;
  }

  std::vector<Offer> tables_;
};

}  // namespace assay

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a parameter.
#define ASSAY_PLUGIN(plugin)                                                                     \
  static void describe_plugin(assay::Plugin& plugin);                                            \
  const assay_plugin* assay_plugin_entry(const assay_host* host) {                               \
    return assay::Plugin::enter(host, ASSAY_PLUGIN_NAME, ASSAY_PLUGIN_VERSION, describe_plugin); \
  }                                                                                              \
  static void describe_plugin(assay::Plugin& plugin)
// NOLINTEND(bugprone-macro-parentheses)
