// The function that is compiled beside a user's source, to call it with arguments that a suite
// names. The call is a part of what is timed, so it costs no more than a plain one.
#pragma once

#include <span>
#include <string>

#include "arguments.hpp"
#include "user_code.hpp"

namespace assay::native {

/// Calls a user's function with the arguments in `words`, and may put what it returns in `state`.
/// Returns null, or the error that the GPU's runtime reports.
using Trampoline = const char* (*)(const uint64_t* words, void** state);

/// The text to compile: the macros, the user's source, and a trampoline for each call. So the
/// compiler checks the arguments against the function's parameters, and finds a C++ name.
std::string translation_unit(const UserCode& code, std::span<const Call> calls);
std::string trampoline_name(size_t call);

}  // namespace assay::native
