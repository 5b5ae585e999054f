// The numbers that make up one of cuBLASLt's algorithms, and the name that they give it.
#pragma once

#include <array>
#include <string>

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

Settings settings_of(const cublasLtMatmulAlgo_t& algorithm);

/// Such as "a66t23s35c3". A setting that has its default is left out.
std::string name_of(const Settings& settings);

Settings settings_named(const std::string& name);

}  // namespace assay::cublas
