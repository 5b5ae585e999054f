#pragma once

#include <assay/value.hpp>

namespace assay::host {

/// Takes two `run` objects. Throws Failed, naming the change, unless the suite, its files, the
/// machine, the devices and the plugins are the same in both.
void require_same_run(const Value& before, const Value& now);

}  // namespace assay::host
