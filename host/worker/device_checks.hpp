// Checks on an open device, for `plugin check`. Each throws Wrong for what breaks its rule, and
// Unsupported if it cannot tell.
#pragma once

#include "host/worker/requests.hpp"
#include "host/worker/setup.hpp"

namespace assay::host {

/// What is written at any offset comes back, and nothing else changes.
void check_copies(const OpenDevice& device);
/// What it lacks is refused, with a reason.
void check_refusals(const OpenDevice& device);

/// Throws unless the answer is right.
CaseCost try_case(const Order& order);

/// These two time the order's operation.
void check_sync(const Order& order);
void check_timers(const Order& order);

/// The workload's check rejects an output in which one element is spoiled. With no solution that
/// `works`, it must reject one that is made up.
void check_rejection(const Order& order, bool works);

}  // namespace assay::host
