#include "host/suite/encoding.hpp"

#include <algorithm>

#include <iconv.h>

#include <assay/text.hpp>

#include "common/descriptor.hpp"
#include "common/unicode.hpp"

namespace assay::host {
namespace {

std::string from_utf16(std::string bytes, const Position& file) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) fail_system("cannot decode UTF-16");
  std::string text(bytes.size() * 2, '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (unread == 0) return text;
  throw InputError(position_in(text, text.size(), file),
                   "this is not valid UTF-16; save the file as UTF-8");
}

}  // namespace

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

Position position_in(std::string_view text, size_t offset, Position file) {
  const std::string_view before = text.substr(0, offset);
  file.line = 1 + static_cast<int>(std::ranges::count(before, '\n'));
  file.column = static_cast<int>(before.size() - before.rfind('\n'));  // npos counts as -1.
  return file;
}

std::string plain_text(std::string_view bytes, const Position& file) {
  const std::string decoded = is_utf16(bytes) ? from_utf16(std::string(bytes), file) : "";
  const std::string_view utf8 = without_byte_order_mark(decoded.empty() ? bytes : decoded);
  const size_t invalid = find_invalid_utf8(utf8);
  std::string text;
  for (size_t at = 0; at < utf8.size(); ++at) {
    const char byte = utf8[at];
    if (at == invalid ||
        (static_cast<unsigned char>(byte) < ' ' && byte != '\t' && byte != '\n' && byte != '\r')) {
      throw InputError(
          position_in(text, text.size(), file),
          "the byte " + printable({&byte, 1}) +
              (byte == 0 ? " suggests UTF-32, or UTF-16 with no byte-order mark" : " is not text") +
              "; save the file as UTF-8, without control characters");
    }
    if (byte != '\r' || utf8.substr(at, 2) != "\r\n") text += byte == '\r' ? '\n' : byte;
  }
  return text;
}

}  // namespace assay::host
