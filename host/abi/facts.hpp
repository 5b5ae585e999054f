// The facts of backend.h that the host itself acts on.
#pragma once

#include <optional>
#include <string>

#include <assay/value.hpp>

namespace assay::host {

/// A view of a device's facts, which must outlive it. A plugin gave them, so one that is absent or
/// of another type is unknown.
class Facts {
 public:
  explicit Facts(const Value& all) : all_(all) {}

  std::optional<std::string> name() const { return text("name"); }
  std::optional<std::string> kind() const { return text("kind"); }
  bool is_cpu() const { return kind() == "cpu"; }
  bool is_gpu() const { return kind() == "gpu"; }
  std::optional<std::string> uuid() const { return text("uuid"); }
  std::optional<std::string> pci() const { return text("pci"); }
  std::optional<std::string> pci_candidates() const { return text("pci_candidates"); }
  std::optional<std::string> driver() const { return text("driver"); }
  std::optional<uint64_t> memory_bytes() const { return count("memory_bytes"); }
  std::optional<uint64_t> max_buffer_bytes() const { return count("max_buffer_bytes"); }
  std::optional<uint64_t> cache_bytes() const { return count("cache_bytes"); }
  std::optional<uint64_t> alignment() const { return count("alignment"); }
  std::optional<uint64_t> threads() const { return count("threads"); }
  std::optional<double> compute_units() const { return positive("compute_units"); }
  std::optional<double> wave_size() const { return positive("wave_size"); }
  std::optional<double> simds_per_unit() const { return positive("simds_per_unit"); }
  bool has_parallel_copies() const { return all_["parallel_copies"] == true; }

  /// Any number above 0, such as "peak_gflops_f16".
  std::optional<double> positive(std::string_view fact) const {
    const Value& value = all_[fact];
    return value.is_number() && value.real() > 0 ? std::optional(value.real()) : std::nullopt;
  }

 private:
  std::optional<std::string> text(std::string_view fact) const {
    const Value& value = all_[fact];
    return value.is_text() ? std::optional(value.text()) : std::nullopt;
  }
  std::optional<uint64_t> count(std::string_view fact) const {
    const Value& value = all_[fact];
    return value.is_integer() && value.real() >= 0 ? std::optional(value.count()) : std::nullopt;
  }

  const Value& all_;
};

}  // namespace assay::host
