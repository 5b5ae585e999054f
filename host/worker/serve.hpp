#pragma once

namespace assay::host {

/// The life of a worker: it answers requests until the supervisor closes the channel.
[[noreturn]] void serve();

}  // namespace assay::host
