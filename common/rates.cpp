#include "common/rates.hpp"

#include "common/text.hpp"

namespace assay {

std::string rate_text(double billions, std::string_view unit) {
  return scaled_text(billions * 1e6, 1000, {"k", "M", "G", "T", "P"}).append(unit);
}

std::string metric_text(double value, std::string_view metric) {
  if (metric == "gflops" || metric == "peak_gflops") return rate_text(value, "FLOP/s");
  if (metric == "gbps" || metric == "peak_gbps" || metric == "effective_gbps")
    return rate_text(value, "B/s");
  if (metric == "ops_per_s") return scaled_text(value, 1000, {"", "k", "M", "G"}) + "op/s";
  return short_number_text(value);
}

std::string amount_text(double amount, std::string_view unit) {
  if (unit == "bytes" && amount >= 0 && amount < 1e19)
    return bytes_text(static_cast<uint64_t>(amount));
  // Nine decimals, which are the most of a short number, would show a tiny one as 0.
  const bool is_exact = amount == std::round(amount) || std::abs(amount) < 1e-7;
  std::string text = is_exact ? number_text(amount) : short_number_text(amount);
  return unit.empty() ? text : text.append(" ").append(unit);
}

}  // namespace assay
