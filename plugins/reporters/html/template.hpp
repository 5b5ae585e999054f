// The page without its data: markup, style, scripts and the chart library.
#pragma once

#include <string_view>

namespace assay::html {

std::string_view text_before_data();
std::string_view text_after_data();

}  // namespace assay::html
