// Values as JSON and as MessagePack. The readers throw Failed for anything that is not one whole
// value.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <assay/value.hpp>

namespace assay::host {

/// On one line, unless it is `indented`. Bytes that are not UTF-8 become U+FFFD, and NaN null.
std::string to_json(const Value& value, bool indented = false);
Value from_json(std::string_view text);
/// Hands each element of the top level's list under `key` to `take` as it is read, and leaves that
/// list empty.
Value from_json(std::string_view text, std::string_view key,
                const std::function<void(const Value&)>& take);

/// As MessagePack, for messages between processes. Unlike JSON, it keeps every byte of a text.
std::string packed(const Value& value);
Value unpacked(std::string_view bytes);

/// Throws Failed unless a stored `format` is one from 1 to `newest`.
void require_format(const Value& format, uint64_t newest);

}  // namespace assay::host
