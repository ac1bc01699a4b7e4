// Keys as text: PEM and hex, as people save and paste them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <lanekem/openssl/bytes.hpp>

namespace lanekem::detail {

inline byte_view as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view as_text(byte_view bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void append(secret_bytes& out, byte_view bytes);

// Without the byte order mark that Windows programs put before UTF-8.
std::string_view without_bom(byte_view file);

// Printable ASCII and white space, or over 64 bytes that may also hold other UTF-8, such as a
// pasted no-break space. Of random 32-byte strings, one in 10^13 is; of longer keys, fewer.
bool is_text(byte_view file);

// Throws if the file is PEM or hex that was saved as UTF-16.
void refuse_utf16(byte_view file);

// Neither branches on the value of a digit.
secret_bytes to_hex_line(byte_view bytes);
// Any case, with white space or colons anywhere, after an optional "0x".
// Throws malformed_file, with a message that starts with `preamble`.
secret_bytes from_hex(std::string_view text, const std::string& preamble = {});

struct pem_block {
  std::string label;
  secret_bytes der;  // empty if the block is not plain base64
};

bool has_pem_block(byte_view file);
std::vector<pem_block> read_pem(byte_view file);
secret_bytes write_pem(const char* label, byte_view der);

}  // namespace lanekem::detail
