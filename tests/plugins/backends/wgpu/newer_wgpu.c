/* Stands in for a wgpu-native of version 29.0.1.0. */
#include <stdint.h>

uint32_t wgpuGetVersion(void) { return 29U << 24U | 1U << 8U; }
