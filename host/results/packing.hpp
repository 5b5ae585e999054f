// Values as bytes, for messages between processes of one executable. It keeps every byte of a text,
// and is several times as quick as JSON or CBOR through a library, which a large report needs.
#pragma once

#include <string>
#include <string_view>

#include <assay/value.hpp>

namespace assay::host {

/// Appends it.
void pack(const Value& value, std::string& to);
std::string packed(const Value& value);

/// Takes one value from the start. Throws Failed for bytes that are not one.
Value unpack(std::string_view& bytes);

}  // namespace assay::host
