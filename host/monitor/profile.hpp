// Named settings for `top` and `load`. docs/monitoring.md has the rules of each key.
#pragma once

#include <map>
#include <optional>

#include "host/run/discovery.hpp"

namespace assay::host {

uint64_t cpus_available();

struct Profile {
  std::string name = "default";
  std::string description;
  std::string version = "1.0";
  uint64_t refresh_ms = 100;
  uint64_t device_index = 0;
  std::string backend = "all";
  double load_intensity = 0;
  std::string workload;  ///< The catalogue's first, by default.
  uint64_t problem_size = 1 << 20;
  uint64_t threads = cpus_available();
  bool deterministic = false;
  std::optional<Duration> duration;  ///< Of `load`, for all its workloads together.
  std::optional<double> max_temperature_c;
  std::optional<std::vector<uint64_t>> devices;  ///< Of `load`, in place of the index. None is all.
  std::map<std::string, std::string> metadata;

  bool operator==(const Profile&) const = default;
};

/// What `backend` and `workload` may be.
struct ProfileChoices {
  explicit ProfileChoices(const Discovery& discovery);

  Profile defaults() const;

  Words backends;
  Words workloads;
};

/// Throws Invalid, with the rule.
void check_profile_name(std::string_view name);

/// Sets a key from its text; `metadata.KEY` sets one entry. What breaks a rule is an error at `at`.
void set_key(Profile& profile, const std::string& key, const std::string& text, const Position& at,
             const ProfileChoices& choices, Diagnostics& diagnostics);

/// Each is the KEY=VALUE of a --set.
void set_keys(Profile& profile, const Words& assignments, const ProfileChoices& choices,
              Diagnostics& diagnostics);

}  // namespace assay::host
