#include "host/suite/encoding.hpp"

#include <algorithm>

#include <iconv.h>

#include <assay/text.hpp>

namespace assay::host {
namespace {

/// By its byte-order mark, or else by the zero in its first character.
const char* wide_encoding(std::string_view bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xff\xfe") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff") || (bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  return nullptr;
}

std::string to_utf8(std::string bytes, const char* encoding, const Position& file) {
  std::string text(bytes.size() * 2, '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  if (iconv_t converter = iconv_open("UTF-8", encoding);
      reinterpret_cast<intptr_t>(converter) != -1) {
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
  }
  text.resize(text.size() - room);
  if (unread > 0) {
    throw InputError(position_in(text, text.size(), file),
                     "this is not valid UTF-16; save the file as UTF-8");
  }
  return text;
}

}  // namespace

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

Position position_in(std::string_view text, size_t offset, Position file) {
  const std::string_view before = text.substr(0, offset);
  file.line = 1 + static_cast<int>(std::count(before.begin(), before.end(), '\n'));
  file.column = static_cast<int>(before.size() - before.rfind('\n'));  // npos counts as -1.
  return file;
}

std::string plain_text(std::string_view bytes, const Position& file) {
  std::string converted;
  if (const char* encoding = wide_encoding(bytes)) {
    converted = to_utf8(std::string(bytes), encoding, file);
    bytes = converted;
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  while (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());

  std::string text;
  while (!bytes.empty()) {
    const auto [code, length] = first_character(bytes);
    if (length == 0 || (code < ' ' && code != '\t' && code != '\n' && code != '\r')) {
      throw InputError(position_in(text, text.size(), file),
                       "the byte " + printable(bytes.substr(0, 1)) +
                           " is not text; save the file as UTF-8, without control characters");
    }
    if (code != '\r') {
      text += bytes.substr(0, length);
    } else if (!bytes.starts_with("\r\n")) {
      text += '\n';
    }
    bytes.remove_prefix(length);
  }
  return text;
}

}  // namespace assay::host
