// What the reader at a descriptor can be sent.
#pragma once

#include <cstddef>

namespace assay::host {

/// One that can move its cursor.
bool is_terminal(int descriptor);
/// A terminal, unless NO_COLOR is set.
bool wants_colour(int descriptor);
/// Whether the environment's locale is one of UTF-8.
bool wants_unicode();
/// 80 where it is not known.
size_t terminal_columns(int descriptor);

}  // namespace assay::host
