// The SDK's larger functions, compiled once for the host and all the bundled plugins. See
// ASSAY_OUT_OF_LINE in assay/value.hpp.
#define ASSAY_BUILDS_SDK_LIBRARY

#include <assay/job.hpp>
#include <assay/library.hpp>
#include <assay/sampling.hpp>
#include <assay/shaping.hpp>
#include <assay/tally.hpp>

namespace assay {

template void fill_random(const assay_elements&, assay_dtype, uint64_t, Uniform);
template void fill_random(const assay_elements&, assay_dtype, uint64_t, Integers);

}  // namespace assay
