#include "template.hpp"

namespace assay::html {
namespace {

constexpr const char* page =
#include "template.inc"
    ;
constexpr std::string_view marker = "{{data}}";

size_t marker_position() { return std::string_view(page).find(marker); }

}  // namespace

std::string_view text_before_data() { return {page, marker_position()}; }
std::string_view text_after_data() { return page + marker_position() + marker.size(); }

}  // namespace assay::html
