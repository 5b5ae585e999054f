// The requests of `plugin check`. Each throws as its probe does.
#pragma once

#include "host/registry/offers.hpp"
#include "host/worker/setup.hpp"

namespace assay::host {

/// `facts` are of the device to open, for a backend's table.
void probe_table(std::string_view task, const TableAddress& table, const Value& facts);
void probe_case(std::string_view task, const Order& order);

}  // namespace assay::host
