#pragma once

#include "common/descriptor.hpp"

namespace assay::host {

/// The contents of a gzipped file as a file in memory, or any other file as it is. It must be
/// seekable. Throws Failed if it is damaged.
Descriptor gunzipped(Descriptor file);

}  // namespace assay::host
