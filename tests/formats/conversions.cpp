// The SDK's conversions, for Python's ctypes.
#include <assay/dtype.hpp>

#pragma GCC visibility push(default)
extern "C" {

void decode_as(const char* type, const void* from, double* to, size_t count) {
  assay::decode(assay::dtype_named(type), from, {to, count});
}

void encode_as(const char* type, const double* from, void* to, size_t count) {
  assay::encode(assay::dtype_named(type), {from, count}, to);
}
}
#pragma GCC visibility pop
