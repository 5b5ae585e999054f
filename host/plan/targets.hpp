// A suite's `backends` and `devices`, as the devices that they mean.
#pragma once

#include "host/plan/inventory.hpp"
#include "host/suite/suite.hpp"

namespace assay::host {

struct Target {
  std::string backend;
  const BackendOffer* offer = nullptr;  ///< Null if it is not installed.
  std::optional<uint64_t> device{};
  const Value* facts = nullptr;      ///< Null without a device.
  std::optional<Verdict> absence{};  ///< Why there is none.
};

std::vector<Target> choose_targets(const Settings& settings, const Inventory& inventory,
                                   Diagnostics& diagnostics);

/// Whether it is `gpu` or `all`.
bool is_any_backend(const std::string& written);

/// Without the targets whose hardware an earlier backend reaches.
std::vector<Target> each_device_once(const std::vector<Target>& targets);

/// A device's PCI address; or, if its backend cannot tell identical cards apart, those of them all.
Words possible_addresses(const Value& facts);

/// From their facts: whether two drivers reach the same hardware, or one of them may.
bool is_one_device(const Value& one, const Value& other);

/// The backend's own name, for an alias or another letter case. Throws Invalid if it is unknown.
std::string backend_called(const std::string& written, const Inventory& inventory);

}  // namespace assay::host
