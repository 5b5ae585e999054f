#include "settings.hpp"

#include <charconv>

namespace assay::cublas {

Settings settings_of(const cublasLtMatmulAlgo_t& algorithm) {
  Settings settings;
  for (const Setting& each : each_setting) {
    size_t written = 0;
    check(lt().cublasLtMatmulAlgoConfigGetAttribute(&algorithm, each.attribute,
                                                    &(settings.*each.number), each.bytes, &written),
          "asking how an algorithm is set");
  }
  return settings;
}

std::string name_of(const Settings& settings) {
  std::string name;
  for (const Setting& each : each_setting) {
    const uint32_t number = settings.*each.number;
    if (name.empty() || number != Settings{}.*each.number) {
      name += each.letter + std::to_string(number);
    }
  }
  return name;
}

Settings settings_named(const std::string& name) {
  Settings settings;
  const char* at = name.c_str();
  for (const Setting& each : each_setting) {
    if (*at != each.letter) continue;
    at = std::from_chars(at + 1, name.c_str() + name.size(), settings.*each.number).ptr;
  }
  if (name_of(settings) == name) return settings;
  throw Invalid("the knob algorithm takes a name such as a66t23s35, not " + name);
}

}  // namespace assay::cublas
