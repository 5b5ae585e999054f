// The numbers that make up one of cuBLASLt's algorithms, and the name that they give it.
#pragma once

#include <charconv>
#include <optional>

#include "lt.hpp"

namespace assay::cublas {

struct Settings {
  uint32_t id = 0;
  uint32_t tile = 0;
  uint32_t stages = 0;
  uint32_t split_k = 1;
  uint32_t reduction = 0;
  uint32_t swizzle = 0;
  uint32_t option = 0;
  uint32_t inner_shape = 0;
  uint32_t cluster = 0;
};

struct Setting {
  char letter;
  uint32_t Settings::*number;
  cublasLtMatmulAlgoConfigAttributes_t attribute;
  size_t bytes;  ///< As the library stores it. Every host that it runs on is little-endian.
};

inline constexpr std::array<Setting, 9> each_setting{{
    {'a', &Settings::id, CUBLASLT_ALGO_CONFIG_ID, 4},
    {'t', &Settings::tile, CUBLASLT_ALGO_CONFIG_TILE_ID, 4},
    {'s', &Settings::stages, CUBLASLT_ALGO_CONFIG_STAGES_ID, 4},
    {'k', &Settings::split_k, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, 4},
    {'r', &Settings::reduction, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, 4},
    {'w', &Settings::swizzle, CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING, 4},
    {'o', &Settings::option, CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION, 4},
    {'i', &Settings::inner_shape, CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID, 2},
    {'c', &Settings::cluster, CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID, 2},
}};

inline Settings settings_of(const cublasLtMatmulAlgo_t& algorithm) {
  Settings settings;
  for (const Setting& each : each_setting) {
    size_t written = 0;
    check(lt().cublasLtMatmulAlgoConfigGetAttribute(&algorithm, each.attribute,
                                                    &(settings.*each.number), each.bytes, &written),
          "asking how an algorithm is set");
  }
  return settings;
}

/// Such as "a66t23s35c3". A setting that has its default is left out.
inline std::string name_of(const Settings& settings) {
  std::string name;
  for (const Setting& each : each_setting) {
    const uint32_t number = settings.*each.number;
    if (name.empty() || number != Settings{}.*each.number) {
      name += each.letter + std::to_string(number);
    }
  }
  return name;
}

inline Settings settings_named(const std::string& name) {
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
