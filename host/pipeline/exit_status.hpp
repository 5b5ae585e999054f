#pragma once

#include <functional>

namespace assay::host {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_inconclusive = 3;
/// With these, `git bisect run` skips a commit, or stops. It takes any other failure for a bad one.
inline constexpr int exit_bisect_skip = 125;
inline constexpr int exit_bisect_abort = 128;

/// Success or failure; or 128 plus the signal, if one has come.
int exit_status(bool succeeded);

/// Runs a command. What it throws is logged, and becomes its exit status.
int status_of(const std::function<int()>& command);

}  // namespace assay::host
