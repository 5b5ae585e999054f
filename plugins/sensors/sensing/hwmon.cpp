#include "hwmon.hpp"

namespace assay::sensing {

SystemFiles inputs_labelled(const std::string& monitor, const std::string& type,
                            std::string_view label) {
  SystemFiles inputs;
  for (const std::string& input : paths_in(monitor, type + "*_input")) {
    const std::string channel = input.substr(0, input.rfind('_'));
    if (matches_glob(label, lower(text_in(channel + "_label")))) inputs.emplace_back(input);
  }
  return inputs;
}

Reading temperature_c(SystemFiles& inputs) {
  Reading hottest;
  for (SystemFile& input : inputs) {
    const Reading degrees = input.number(millidegrees);
    if (degrees > -60 && degrees < 200 && degrees != 0) hottest = std::max(hottest, degrees);
  }
  return hottest;
}

}  // namespace assay::sensing
