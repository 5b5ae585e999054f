// The link between a card and its slot, from sysfs.
#pragma once

#include <assay/value.hpp>

namespace assay::pcie {

/// Adds `pcie_gen` and `pcie_width` to facts that have `pci`, each only if it is certain.
void add_link(Value& facts);

}  // namespace assay::pcie
