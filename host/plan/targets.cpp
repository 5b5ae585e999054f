#include "host/plan/targets.hpp"

#include <algorithm>

#include "host/abi/facts.hpp"

namespace assay::host {
namespace {

/// The first backend that reaches a card stands for it in a load and in `require`. So those of the
/// catalogue fill their places in its order, rather than in that of their files' names.
std::vector<const BackendOffer*> preferred_first(const Inventory& inventory) {
  std::vector<const BackendOffer*> known;
  for (const Catalogue::Known& backend : inventory.catalogue.backends) {
    if (const BackendOffer* offer = find_named(inventory.registry.backends, backend.name))
      known.push_back(offer);
  }
  std::vector<const BackendOffer*> all;
  all.reserve(inventory.registry.backends.size());
  auto next = known.begin();
  for (const BackendOffer& offer : inventory.registry.backends)
    all.push_back(std::ranges::count(known, &offer) != 0 ? *next++ : &offer);
  return all;
}

bool has_identity(const Value& facts) {
  return Facts(facts).uuid() || !possible_addresses(facts).empty();
}

class TargetList {
 public:
  TargetList(const Settings& settings, const Inventory& inventory)
      : settings_(settings), inventory_(inventory) {}

  void add(const std::string& written) {
    if (lower(written) == "all") {
      for (const BackendOffer* offer : preferred_first(inventory_)) add_devices(*offer, false);
    } else if (lower(written) == "gpu") {
      add_gpus();
    } else {
      add_named(backend_called(written, inventory_));
    }
  }

  std::vector<Target> take() { return std::move(targets_); }

 private:
  Verdict missing(const std::string& reason, bool is_named) const {
    return {is_named && !settings_.skip_unavailable ? Status::failed : Status::skipped, reason};
  }

  bool is_wanted(uint64_t device) const {
    const auto& wanted = settings_.devices;
    return wanted.empty() || std::find(wanted.begin(), wanted.end(), device) != wanted.end();
  }

  void add_target(Target target) {
    for (Target& known : targets_) {
      if (known.backend != target.backend || known.device != target.device) continue;
      if (target.absence && target.absence->status != Status::skipped) known = target;
      return;
    }
    targets_.push_back(std::move(target));
  }

  void add_named(const std::string& name) {
    if (const BackendOffer* offer = find_named(inventory_.registry.backends, name)) {
      return add_devices(*offer, true);
    }
    const std::string& hint = find_named(inventory_.catalogue.backends, name)->hint;
    add_target({.backend = name,
                .absence = missing("the backend " + name + " is not installed: " + hint, true)});
  }

  void add_devices(const BackendOffer& offer, bool is_named) {
    if (!inventory_.devices_of) {  // Only checking: assume those that are named, or device 0.
      if (settings_.devices.empty()) add_target({offer.name, &offer, 0});
      for (const uint64_t device : settings_.devices) add_target({offer.name, &offer, device});
      return;
    }
    const DeviceList& list = inventory_.devices_of(offer);
    if (list.absence) {
      const bool is_broken = list.absence->status != Status::skipped;
      return add_target({offer.name, &offer, std::nullopt, nullptr,
                         is_broken ? *list.absence : missing(list.absence->message, is_named)});
    }
    for (uint64_t device = 0; device < list.devices.size(); ++device) {
      if (is_wanted(device)) add_target({offer.name, &offer, device, &list.devices[device]});
    }
    for (const uint64_t device : settings_.devices) {
      if (device < list.devices.size()) continue;
      const std::string reason = "there is no device " + std::to_string(device) + ": " +
                                 offer.name + " has " + counted(list.devices.size(), "device") +
                                 ", counted from 0";
      add_target({offer.name, &offer, device, nullptr, missing(reason, is_named)});
    }
  }

  void add_gpus() {
    if (!inventory_.devices_of) return add("all");
    bool found = false;
    for (const BackendOffer* offer : preferred_first(inventory_)) {
      const DeviceList& list = inventory_.devices_of(*offer);
      if (list.absence && list.absence->status != Status::skipped) add_devices(*offer, false);
      for (uint64_t device = 0; device < list.devices.size(); ++device) {
        if (!Facts(list.devices[device]).is_gpu() || !is_wanted(device)) continue;
        add_target({offer->name, offer, device, &list.devices[device]});
        found = true;
      }
    }
    if (found) return;
    add_target({.backend = "gpu",
                .absence = missing("no such GPU was found; `assay list backends` says why", true)});
  }

  const Settings& settings_;
  const Inventory& inventory_;
  std::vector<Target> targets_;
};

}  // namespace

bool is_any_backend(const std::string& written) { return contains({"gpu", "all"}, lower(written)); }

std::vector<Target> each_device_once(const std::vector<Target>& targets) {
  std::vector<Target> kept;
  for (const Target& target : targets) {
    const auto is_same_hardware = [&](const Target& other) {
      return other.facts != nullptr && other.backend != target.backend &&
             is_one_device(*other.facts, *target.facts);
    };
    if (target.facts == nullptr || std::ranges::none_of(kept, is_same_hardware))
      kept.push_back(target);
  }
  return kept;
}

Words possible_addresses(const Value& facts) {
  return split(Facts(facts).pci().value_or(Facts(facts).pci_candidates().value_or("")), ' ');
}

bool is_one_device(const Value& one_facts, const Value& other_facts) {
  const Facts one(one_facts);
  const Facts other(other_facts);
  if (one.is_cpu() && other.is_cpu()) return true;
  // A card that its backend cannot identify may be any of its model that another backend lists.
  if (has_identity(one_facts) != has_identity(other_facts))
    return one.name() && one.name() == other.name();
  if (one.uuid() && other.uuid()) {
    if (one.uuid() == other.uuid()) return true;
    // The partitions of a card have one address, and a UUID each. But two drivers may each make up
    // their own UUID for one card.
    if (one.driver() == other.driver()) return false;
  }
  const auto may_be_at = [](const Value& facts, const std::optional<std::string>& address) {
    return address && contains(possible_addresses(facts), *address);
  };
  return may_be_at(one_facts, other.pci()) || may_be_at(other_facts, one.pci());
}

std::string backend_called(const std::string& written, const Inventory& inventory) {
  Words known = names_of_each(inventory.registry.backends);
  for (const std::string& name : known) {
    if (lower(name) == lower(written)) return name;
  }
  for (const Catalogue::Known& backend : inventory.catalogue.backends) {
    if (backend.name == lower(written) || contains(backend.aliases, lower(written)))
      return backend.name;
    add_once(known, backend.name);
    known.insert(known.end(), backend.aliases.begin(), backend.aliases.end());
  }
  known.insert(known.end(), {"all", "gpu"});
  throw Invalid(unknown_name("backend", written, known));
}

std::vector<Target> choose_targets(const Settings& settings, const Inventory& inventory,
                                   Diagnostics& diagnostics) {
  TargetList targets(settings, inventory);
  if (settings.backends.empty()) targets.add(inventory.catalogue.default_backend);
  for (const LocatedText& backend : settings.backends) {
    diagnostics.attempt(backend.at, [&] { targets.add(backend.text); });
  }
  return targets.take();
}

}  // namespace assay::host
