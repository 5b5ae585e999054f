#include "nvlink_errors.hpp"

namespace assay::sensors {

NvlinkErrors::NvlinkErrors(const nvml::Api& api, nvml::Device card) : api_(api), card_(card) {
  nvml::FieldValue links{.field = nvml::nvlink_count_field};
  if (api_.fields(card_, 1, &links) != nvml::success) return;
  for (uint32_t link = 0; link < links.count().value_or(0) && link < nvml::most_nvlinks; ++link) {
    for (const uint32_t field : nvml::nvlink_corrected_fields)
      fields_.push_back({.field = field, .scope = link});
    fields_.push_back({.field = nvml::nvlink_failed_recoveries_field, .scope = link});
  }
  if (fields_.empty() ||
      api_.fields(card_, static_cast<int>(fields_.size()), fields_.data()) != nvml::success)
    fields_.clear();
  std::erase_if(fields_, [](const nvml::FieldValue& each) { return !each.count(); });
  tallies_.resize(fields_.size());
}

NvlinkErrors::Counts NvlinkErrors::read() {
  Counts counts;
  if (fields_.empty() ||
      api_.fields(card_, static_cast<int>(fields_.size()), fields_.data()) != nvml::success)
    return counts;
  bool has_answer = false;
  for (size_t index = 0; index < fields_.size(); ++index) {
    Tally& tally = tallies_[index];
    if (const auto count = fields_[index].count()) {
      tally.total += *count < tally.last ? *count : *count - tally.last;
      tally.last = *count;
      has_answer = true;
    }
    sysfs::Reading& sum = fields_[index].field == nvml::nvlink_failed_recoveries_field
                              ? counts.uncorrected
                              : counts.corrected;
    sum = sum.value_or(0) + tally.total;
  }
  return has_answer ? counts : Counts{};
}

}  // namespace assay::sensors
