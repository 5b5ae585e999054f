#pragma once

namespace assay::host {

/// The life of a worker: it answers requests until the supervisor closes the channel.
/// A wrapped one runs the exit handlers, in which profilers write what they found.
[[noreturn]] void serve(bool is_wrapped = false);

/// Serves if a wrapper has started this process as a worker, and otherwise returns.
void serve_if_wrapped();

}  // namespace assay::host
