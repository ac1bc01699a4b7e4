// Key files and sealed messages.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include <lanekem/openssl/hpke.hpp>
#include <lanekem/openssl/key_file.hpp>

#include "classes.hpp"
#include "gil.hpp"

namespace lanekem::python {
namespace {

using nb::literals::operator""_a;

using text_or_bytes = std::variant<bytes_like, std::string_view>;
using algorithm_or_name = std::variant<algorithm_object, std::string_view>;

// Processing this many bytes takes tens of microseconds.
constexpr std::size_t long_input = std::size_t{1} << 16;

// Returns `work()`, which calls libcrypto. Other threads run meanwhile if it `is_long`.
auto run(bool is_long, const auto& work) {
  const without_fork guard(is_long);
  const without_gil unlocked(is_long);
  return work();
}

// The bytes of a bytes-like argument, or the UTF-8 of a str.
class contents {
 public:
  explicit contents(const std::optional<text_or_bytes>& argument) {
    if (!argument) return;
    if (const auto* object = std::get_if<bytes_like>(&*argument)) {
      const byte_view bytes = view_.emplace(*object).bytes();
      text_.emplace(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    } else {
      text_ = std::get<std::string_view>(*argument);
    }
  }

  [[nodiscard]] std::optional<std::string_view> text() const { return text_; }
  [[nodiscard]] byte_view bytes() const {
    return {reinterpret_cast<const std::uint8_t*>(text_->data()), text_->size()};
  }

 private:
  std::optional<view> view_;
  std::optional<std::string_view> text_;
};

const algorithm* row_or_null(const std::optional<algorithm_or_name>& argument) {
  if (!argument) return nullptr;
  if (const auto* object = std::get_if<algorithm_object>(&*argument)) return object->row;
  return &algorithm_named(std::get<std::string_view>(*argument));
}

std::string lower_case(const nb::str& text) { return nb::cast<std::string>(text.attr("lower")()); }

key_encoding encoding_named(const nb::str& argument) {
  const std::string name = lower_case(argument);
  if (name == "pem") return key_encoding::pem;
  if (name == "der") return key_encoding::der;
  if (name == "raw") return key_encoding::raw;
  if (name == "hex") return key_encoding::hex;
  throw nb::value_error("the encoding must be 'pem', 'der', 'raw' or 'hex'");
}

private_key_form form_named(const nb::str& argument) {
  const std::string name = lower_case(argument);
  if (name == "seed") return private_key_form::seed;
  if (name == "expanded") return private_key_form::expanded;
  if (name == "both") return private_key_form::both;
  throw nb::value_error("the form must be 'seed', 'expanded' or 'both'");
}

nb::bytes serialize_public_key(public_key& self, const nb::str& encoding) {
  const key_encoding chosen = encoding_named(encoding);
  return to_bytes(write_public_key(self.key(), chosen));
}

nb::bytes serialize_private_key(const private_key& self, const nb::str& encoding,
                                const std::optional<nb::str>& form,
                                const std::optional<text_or_bytes>& password) {
  const contents given(password);
  key_write_options options{.encoding = encoding_named(encoding), .password = given.text()};
  if (form) options.form = form_named(*form);
  const secret_bytes file =
      run(password.has_value(), [&] { return write_private_key(self.key(), options); });
  const new_bytes copy(file.size());
  detail::copy_secret(file, copy.writable());
  return copy.object;
}

public_key_object load_public_key(const text_or_bytes& data,
                                  const std::optional<algorithm_or_name>& kem) {
  return wrap(read_public_key(contents(data).bytes(), {.algorithm = row_or_null(kem)}));
}

private_key_object load_private_key(const text_or_bytes& data,
                                    const std::optional<text_or_bytes>& password,
                                    const std::optional<algorithm_or_name>& kem) {
  const contents file(data);
  const contents given(password);
  const key_read_options options{.algorithm = row_or_null(kem), .password = given.text()};
  return wrap(run(password.has_value(), [&] { return read_private_key(file.bytes(), options); }));
}

struct seal_options {
  seal_options(bytes_like info_object, bytes_like data_object, std::string_view kdf,
               std::string_view aead)
      : info(info_object),
        associated_data(data_object),
        parsed{.kdf = hpke::kdf_named(kdf),
               .aead = hpke::aead_named(aead),
               .info = info.bytes(),
               .associated_data = associated_data.bytes()} {}

  [[nodiscard]] bool is_long_with(byte_view text) const {
    return text.size() + parsed.info.size() + parsed.associated_data.size() >= long_input;
  }

  view info;
  view associated_data;
  hpke::options parsed;
};

nb::bytes seal(public_key& recipient, bytes_like plaintext, bytes_like info,
               bytes_like associated_data, std::string_view kdf, std::string_view aead) {
  const seal_options with(info, associated_data, kdf, aead);
  const view input(plaintext);
  const any_public_key peer =
      recipient.key();  // NOLINT(performance-unnecessary-copy-initialization)
  const new_bytes message(
      hpke::sealed_size(peer.algorithm(), input.bytes().size(), with.parsed.aead));
  run(with.is_long_with(input.bytes()),
      [&] { hpke::seal_into(peer, input.bytes(), message.writable(), with.parsed); });
  return message.object;
}

// A message cut short is damaged, however little is left of it.
std::size_t opened_size(const algorithm& kem, byte_view message, const hpke::options& options) {
  try {
    return hpke::opened_size(kem, message.size(), options.aead);
  } catch (const error& cause) {
    if (cause.code() != error_code::wrong_length) throw;
    throw error(error_code::authentication_failed, cause.what());
  }
}

nb::bytes open(const private_key& key, bytes_like message, bytes_like info,
               bytes_like associated_data, std::string_view kdf, std::string_view aead) {
  const seal_options with(info, associated_data, kdf, aead);
  const view input(message);
  const new_bytes plaintext(opened_size(key.kem(), input.bytes(), with.parsed));
  run(with.is_long_with(input.bytes()),
      [&] { hpke::open_into(key.key(), input.bytes(), plaintext.writable(), with.parsed); });
  return plaintext.object;
}

}  // namespace

void bind_formats(nb::module_& module, classes& to) {
  to.public_key.def(
      "serialize", serialize_public_key, "encoding"_a = "pem",
      "The contents of a key file: 'pem' or 'der' (SubjectPublicKeyInfo), 'raw' or 'hex'.\n\n"
      "The versions before ML-KEM have only the last two.");
  to.private_key.def(
      "serialize", serialize_private_key, "encoding"_a = "pem", nb::kw_only(),
      "form"_a = nb::none(), "password"_a = nb::none(),
      "The contents of a key file: 'pem' or 'der' (PKCS #8), 'raw' or 'hex'.\n\n"
      "`form` is 'seed', 'expanded' or 'both'; by default the seed, if the key has one.\n"
      "A `password` encrypts PEM and DER.");
  module.def("load_public_key", load_public_key, "data"_a, nb::kw_only(),
             "algorithm"_a = nb::none(),
             "The public key in the contents of a key file, or of a certificate, which is not "
             "verified.\n\n"
             "Raw and hex keys need `algorithm`. With it, a key of any other is refused.");
  module.def("load_private_key", load_private_key, "data"_a, "password"_a = nb::none(),
             nb::kw_only(), "algorithm"_a = nb::none(),
             "The private key in the contents of a key file.\n\n"
             "Raw and hex keys need `algorithm`. With it, a key of any other is refused. Raises\n"
             "PasswordError, or ValueError for anything else that is wrong with the file.");

  const auto add_with_options = [&](const char* name, auto function, const char* key,
                                    const char* text, const char* doc) {
    module.def(name, function, nb::arg(key), nb::arg(text), nb::kw_only(), "info"_a = nb::bytes(""),
               "associated_data"_a = nb::bytes(""), "kdf"_a = "HKDF-SHA256",
               "aead"_a = "AES-256-GCM", doc);
  };
  add_with_options(
      "seal", seal, "recipient", "plaintext",
      "Encrypt a message to an ML-KEM or X-Wing key, with HPKE (RFC 9180).\n\n"
      "This does not prove who sent it. The message records none of the options, so open()\n"
      "must be given the same. `kdf` may also be 'HKDF-SHA384', and `aead` 'AES-128-GCM' or\n"
      "'ChaCha20-Poly1305'.");
  add_with_options(
      "open", open, "key", "message",
      "Decrypt a message from seal(), given the same options.\n\n"
      "Raises AuthenticationError if it is damaged, or is for another key or other options.");
}

}  // namespace lanekem::python
