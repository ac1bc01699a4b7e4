#include "text.hpp"

#include <openssl/bio.h>
#include <openssl/pem.h>

#include <algorithm>
#include <iterator>

#include <lanekem/openssl/detail/libcrypto.hpp>

namespace lanekem::detail {
namespace {

constexpr std::string_view pem_begin = "-----BEGIN ";

// 1 if low <= c <= high, else 0, for values below 2^31.
constexpr unsigned within(unsigned c, unsigned low, unsigned high) {
  return (((c - low) | (high - c)) >> 31) ^ 1;
}

constexpr unsigned is_space(unsigned c) { return within(c, '\t', '\r') | within(c, ' ', ' '); }

// The same text with one LF after each line, no indentation and no blank lines, for libcrypto
// refuses PEM that was pasted from a mail or a YAML file. It does need the blank line that ends the
// "Name: value" headers of other programs' keys.
secret_bytes tidy_lines(std::string_view text) {
  constexpr std::string_view blanks = " \t\v\f";
  secret_bytes tidy;
  tidy.reserve(text.size() + 1);
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string_view line = without_bom(as_bytes(text.substr(0, end)));  // files get concatenated
    text.remove_prefix(std::min(end + 1, text.size()));
    line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
    line = line.substr(0, line.find_last_not_of(blanks) + 1);
    if (line.empty()) continue;
    append(tidy, as_bytes(line));
    append(tidy, as_bytes(line.starts_with("DEK-Info:") ? "\n\n" : "\n"));
  }
  return tidy;
}

// What PEM_read_bio_ex() allocates.
struct pem_parts {
  char* label = nullptr;
  char* headers = nullptr;
  unsigned char* der = nullptr;
  long size = 0;

  pem_parts() = default;
  pem_parts(const pem_parts&) = delete;
  pem_parts& operator=(const pem_parts&) = delete;
  ~pem_parts() {
    OPENSSL_secure_free(label);
    OPENSSL_secure_free(headers);
    OPENSSL_secure_clear_free(der, static_cast<std::size_t>(size));
  }
};

}  // namespace

void append(secret_bytes& out, byte_view bytes) {
  out.insert(out.end(), bytes.begin(), bytes.end());
}

std::string_view without_bom(byte_view file) {
  constexpr std::string_view bom = "\xef\xbb\xbf";
  const std::string_view text = as_text(file);
  return text.substr(text.starts_with(bom) ? bom.size() : 0);
}

bool is_plain_text(byte_view file) {
  unsigned plain = 1;
  for (const unsigned c : as_bytes(without_bom(file))) plain &= within(c, '!', '~') | is_space(c);
  return plain != 0;
}

void refuse_utf16(byte_view file) {
  // ASCII in UTF-16 is half zeros; no key in any other form comes near that.
  if (static_cast<std::size_t>(std::ranges::count(file, 0)) < file.size() / 4) return;
  secret_bytes narrowed;
  std::ranges::copy_if(file, std::back_inserter(narrowed),
                       [](auto c) { return c != 0 && c < 0xfe; });
  constexpr std::size_t shortest_hex = 64;
  if (has_pem_block(narrowed) || (narrowed.size() >= shortest_hex && is_plain_text(narrowed))) {
    throw error(error_code::malformed_file, "the file is UTF-16 text: save it as UTF-8 or ASCII");
  }
}

secret_bytes to_hex_line(byte_view bytes) {
  const auto digit = [](unsigned value) {
    return static_cast<std::uint8_t>('0' + value + within(value, 10, 15) * ('a' - '0' - 10));
  };
  secret_bytes text(2 * bytes.size() + 1, '\n');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    text[2 * i] = digit(bytes[i] >> 4U);
    text[2 * i + 1] = digit(bytes[i] & 15U);
  }
  return text;
}

secret_bytes from_hex(std::string_view text, const std::string& preamble) {
  const std::size_t start = std::min(text.find_first_not_of(" \t\r\n"), text.size());
  const std::string_view prefix = text.substr(start, 2);
  secret_bytes bytes;
  bytes.reserve(text.size() / 2);
  std::size_t digits = 0;
  for (std::size_t i = prefix == "0x" || prefix == "0X" ? start + 2 : start; i < text.size(); ++i) {
    const unsigned c = static_cast<unsigned char>(text[i]);
    if ((is_space(c) | within(c, ':', ':')) != 0) continue;
    const unsigned letter = within(c | 0x20, 'a', 'f');
    if ((letter | within(c, '0', '9')) == 0) {
      const auto line = 1 + std::ranges::count(text.substr(0, i), '\n');
      throw error(error_code::malformed_file, preamble + "line " + std::to_string(line) +
                                                  " has a character that is not a hex digit");
    }
    if (digits++ % 2 == 0) bytes.push_back(0);
    bytes.back() = static_cast<std::uint8_t>(bytes.back() * 16U + (c & 15) + 9 * letter);
  }
  if (digits % 2 != 0) {
    throw error(error_code::malformed_file,
                preamble + "the number of hex digits is odd (" + std::to_string(digits) + ")");
  }
  return bytes;
}

bool has_pem_block(byte_view file) {
  return as_text(file).find(pem_begin) != std::string_view::npos;
}

std::vector<pem_block> read_pem(byte_view file) {
  const error_queue_guard guard;
  const secret_bytes text = tidy_lines(as_text(file));
  const owned<BIO, BIO_free> source(
      check(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), "read PEM"));
  std::vector<pem_block> blocks;
  for (;;) {
    pem_parts parts;
    if (PEM_read_bio_ex(source.get(), &parts.label, &parts.headers, &parts.der, &parts.size,
                        PEM_FLAG_SECURE | PEM_FLAG_EAY_COMPATIBLE) <= 0) {
      break;
    }
    blocks.push_back({parts.label, secret_bytes(parts.der, parts.der + parts.size)});
  }
  if (blocks.empty() || ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    throw error(error_code::malformed_file,
                "damaged PEM: a block needs a BEGIN line, base64 lines and a matching END line");
  }
  return blocks;
}

secret_bytes write_pem(const char* label, byte_view der) {
  constexpr auto action = "write PEM";
  const owned<BIO, BIO_free> sink(check(BIO_new(BIO_s_secmem()), action));
  check(PEM_write_bio(sink.get(), label, "", der.data(), static_cast<long>(der.size())), action);
  secret_bytes text(BIO_ctrl_pending(sink.get()));
  check(BIO_read(sink.get(), text.data(), static_cast<int>(text.size())), action);
  return text;
}

}  // namespace lanekem::detail
