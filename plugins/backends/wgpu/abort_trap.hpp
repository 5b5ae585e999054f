// wgpu-native has no way to return an error from a submission or a wait: when the device is lost
// there, it says so on standard error and aborts. This brings control back from such a call.
#pragma once

#include <functional>

namespace assay::wgpu {

/// False if `call` aborted. Its frames are then left without clean-up, so it must own nothing, and
/// the objects that it worked on must not be used again.
bool returns_without_abort(const std::function<void()>& call);

}  // namespace assay::wgpu
