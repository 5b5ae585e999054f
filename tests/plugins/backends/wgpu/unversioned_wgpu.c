/* Stands in for a wgpu-native that was built without WGPU_NATIVE_VERSION. */
#include <stdint.h>

uint32_t wgpuGetVersion(void) { return 0; }
