// Key files and sealed messages.

#include <optional>

#include <lanekem/openssl/hpke.hpp>
#include <lanekem/openssl/key_file.hpp>

#include "call.hpp"

namespace c = lanekem::c;
namespace hpke = lanekem::hpke;

namespace {

lanekem::key_encoding encoding_numbered(int number) {
  switch (number) {
    case LANEKEM_PEM:
      return lanekem::key_encoding::pem;
    case LANEKEM_DER:
      return lanekem::key_encoding::der;
    case LANEKEM_RAW:
      return lanekem::key_encoding::raw;
    case LANEKEM_HEX:
      return lanekem::key_encoding::hex;
    default:
      throw c::failure(LANEKEM_ERROR_UNKNOWN_NAME,
                       "the encoding must be LANEKEM_PEM, LANEKEM_DER, LANEKEM_RAW or LANEKEM_HEX");
  }
}

std::optional<lanekem::private_key_form> form_numbered(int number) {
  switch (number) {
    case LANEKEM_FORM_DEFAULT:
      return std::nullopt;
    case LANEKEM_FORM_SEED:
      return lanekem::private_key_form::seed;
    case LANEKEM_FORM_EXPANDED:
      return lanekem::private_key_form::expanded;
    case LANEKEM_FORM_BOTH:
      return lanekem::private_key_form::both;
    default:
      throw c::failure(LANEKEM_ERROR_UNKNOWN_NAME, "the form must be one of LANEKEM_FORM_*");
  }
}

c::input password_input(const char* password, size_t size) noexcept {
  return {"password", reinterpret_cast<const uint8_t*>(password), size};
}

std::optional<std::string_view> password_or_none(const char* password, size_t size) {
  if (password == nullptr) return std::nullopt;
  return std::string_view(password, size);
}

// Like c::call with one output, of which `work` returns the length that it used.
lanekem_status call_and_count(c::inputs read, const c::output& out, size_t* written,
                              const auto& work) noexcept {
  if (written != nullptr) *written = 0;
  return c::call(read, {out}, [&] {
    size_t& count = c::required(written, "place for the length");
    count = work();
  });
}

size_t copy_into(const c::output& out, lanekem::byte_view bytes) {
  out.assign(bytes);
  return bytes.size();
}

struct seal_options {
  explicit seal_options(const lanekem_seal_options* options) noexcept
      : given(options != nullptr ? *options : lanekem_seal_options{}) {}

  [[nodiscard]] hpke::options parsed() const {
    hpke::options result{.info = info.bytes(), .associated_data = associated_data.bytes()};
    if (given.kdf != nullptr) result.kdf = hpke::kdf_named(given.kdf);
    if (given.aead != nullptr) result.aead = hpke::aead_named(given.aead);
    return result;
  }

  lanekem_seal_options given;
  c::input info{"info", given.info, given.info_size};
  c::input associated_data{"associated data", given.associated_data, given.associated_data_size};
};

}  // namespace

lanekem_status lanekem_public_key_read(const lanekem_algorithm* kem, const uint8_t* file,
                                       size_t file_size, lanekem_public_key** key) {
  return c::make_key(key, {{"file", file, file_size}}, [&] {
    return lanekem::read_public_key({file, file_size}, {.algorithm = c::row_or_null(kem)});
  });
}

lanekem_status lanekem_private_key_read(const lanekem_algorithm* kem, const uint8_t* file,
                                        size_t file_size, const char* password,
                                        size_t password_size, lanekem_private_key** key) {
  return c::make_key(
      key, {{"file", file, file_size}, password_input(password, password_size)}, [&] {
        return lanekem::read_private_key({file, file_size},
                                         {.algorithm = c::row_or_null(kem),
                                          .password = password_or_none(password, password_size)});
      });
}

lanekem_status lanekem_public_key_write(const lanekem_public_key* key, int encoding, uint8_t* file,
                                        size_t file_size, size_t* written) {
  const c::output out{"file", file, file_size};
  return call_and_count({}, out, written, [&] {
    return copy_into(out, lanekem::write_public_key(c::unwrap(key), encoding_numbered(encoding)));
  });
}

lanekem_status lanekem_private_key_write(const lanekem_private_key* key, int encoding, int form,
                                         const char* password, size_t password_size, uint8_t* file,
                                         size_t file_size, size_t* written) {
  const c::output out{"file", file, file_size};
  return call_and_count({password_input(password, password_size)}, out, written, [&] {
    const lanekem::key_write_options options{.encoding = encoding_numbered(encoding),
                                             .form = form_numbered(form),
                                             .password = password_or_none(password, password_size)};
    return copy_into(out, lanekem::write_private_key(c::unwrap(key), options));
  });
}

size_t lanekem_seal_overhead(const lanekem_algorithm* kem) {
  size_t overhead = 0;
  c::call({}, {}, [&] { overhead = static_cast<size_t>(hpke::sealed_size(c::unwrap(kem), 0)); });
  return overhead;
}

lanekem_status lanekem_seal(const lanekem_public_key* recipient,
                            const lanekem_seal_options* options, const uint8_t* plaintext,
                            size_t plaintext_size, uint8_t* message, size_t message_size,
                            size_t* written) {
  const seal_options with(options);
  const c::input in{"plaintext", plaintext, plaintext_size};
  const c::output out{"message", message, message_size};
  return call_and_count({in, with.info, with.associated_data}, out, written, [&] {
    const auto& peer = c::unwrap(recipient);
    const hpke::options parsed = with.parsed();
    const auto size =
        static_cast<size_t>(hpke::sealed_size(peer.algorithm(), in.size, parsed.aead));
    hpke::seal_into(peer, in.bytes(), out.first(size), parsed);
    return size;
  });
}

lanekem_status lanekem_open(const lanekem_private_key* key, const lanekem_seal_options* options,
                            const uint8_t* message, size_t message_size, uint8_t* plaintext,
                            size_t plaintext_size, size_t* written) {
  const seal_options with(options);
  const c::input in{"message", message, message_size};
  const c::output out{"plaintext", plaintext, plaintext_size};
  return call_and_count({in, with.info, with.associated_data}, out, written, [&] {
    const auto& own = c::unwrap(key);
    const hpke::options parsed = with.parsed();
    const auto size = static_cast<size_t>(hpke::opened_size(own.algorithm(), in.size, parsed.aead));
    hpke::open_into(own, in.bytes(), out.first(size), parsed);
    return size;
  });
}
