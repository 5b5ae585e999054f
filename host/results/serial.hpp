// Values as bytes. The readers throw Failed for anything that is not one whole value.
#pragma once

#include <string>
#include <string_view>

#include <assay/value.hpp>

namespace assay::host {

/// On one line, unless it is `indented`. Bytes that are not UTF-8 become U+FFFD, and NaN null.
std::string to_json(const Value& value, bool indented = false);
Value from_json(std::string_view text);

/// Throws Failed unless a stored `format` is one from 1 to `newest`.
void require_format(const Value& format, uint64_t newest);

/// For messages between processes, as it keeps every byte of a text.
std::string to_cbor(const Value& value);
Value from_cbor(std::string_view bytes);

}  // namespace assay::host
