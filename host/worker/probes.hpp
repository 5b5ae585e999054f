// The requests of `plugin check`. Each throws as its probe does.
#pragma once

#include "host/registry/offers.hpp"
#include "host/worker/setup.hpp"

namespace assay::host {

void probe_table(std::string_view task, const TableAddress& table);
void probe_device(std::string_view task, const OpenDevice& device);
void probe_case(std::string_view task, const Order& order);

}  // namespace assay::host
