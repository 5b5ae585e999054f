// Rates with their units, as every report and message writes them.
#pragma once

#include <string>
#include <string_view>

namespace assay {

/// Such as "81.9 GFLOP/s", from 81.9 and "FLOP/s".
std::string rate_text(double billions, std::string_view unit);

/// Such as "92.2 MB/s", from 0.0922 and "gbps". A metric that is not one of assay's rates gets no
/// unit.
std::string metric_text(double value, std::string_view metric);

/// Such as "12.3 GB/s" or "7", in a unit that a plugin names. Only "bytes" is scaled.
std::string amount_text(double amount, std::string_view unit);

}  // namespace assay
