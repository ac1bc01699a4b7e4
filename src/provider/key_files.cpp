// ML-KEM's key files: provider-encoder(7) and provider-decoder(7). OpenSSL's own decoders take off
// PEM and passwords first, so ours see only DER.
#include <openssl/asn1.h>
#include <openssl/core_names.h>
#include <openssl/core_object.h>
#include <openssl/params.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include <string>

#include <lanekem/openssl/detail/libcrypto.hpp>
#include <lanekem/openssl/key_file.hpp>

#include "provider.hpp"

namespace lanekem::provider {
namespace {

using detail::check;
using detail::owned;
using encrypted_key = owned<X509_SIG, X509_SIG_free>;

enum class structure { public_key_info, private_key_info, encrypted_private_key_info };

// A selection asks for its most secret part, and an empty one for anything.
template <structure Structure>
int does_selection(void* /*provider*/, int selection) {
  if (selection == 0) return 1;
  if (selects(selection, private_bit)) return Structure != structure::public_key_info;
  return selects(selection, public_bit) && Structure == structure::public_key_info;
}

auto open_stream(const instance& owner, OSSL_CORE_BIO* stream) {
  return owned<BIO, BIO_free>(
      check(BIO_new_from_core_bio(owner.context(), stream), "open a stream"));
}

// Encoders

struct encoder {
  const instance& owner;
  std::optional<std::string> cipher{};
  std::string cipher_properties{};
};

void* create_encoder(void* provider) { return new (std::nothrow) encoder{instance_of(provider)}; }

const OSSL_PARAM* settable_encoder_params(void* /*provider*/) {
  static const OSSL_PARAM table[] = {
      OSSL_PARAM_utf8_string(OSSL_ENCODER_PARAM_CIPHER, nullptr, 0),
      OSSL_PARAM_utf8_string(OSSL_ENCODER_PARAM_PROPERTIES, nullptr, 0), OSSL_PARAM_END};
  return table;
}

// A cipher is only looked up when it is used: an unknown one must fail the encoding, not leave the
// key in the clear.
int set_encoder_params(void* data, const OSSL_PARAM* parameters) {
  auto& state = *static_cast<encoder*>(data);
  const auto read = [parameters](const char* name, const char** text) {
    const OSSL_PARAM* const parameter = OSSL_PARAM_locate_const(parameters, name);
    return parameter == nullptr || OSSL_PARAM_get_utf8_string_ptr(parameter, text) == 1;
  };
  if (OSSL_PARAM_locate_const(parameters, OSSL_ENCODER_PARAM_CIPHER) == nullptr) return 1;
  const char* cipher = nullptr;
  const char* properties = nullptr;
  if (!read(OSSL_ENCODER_PARAM_CIPHER, &cipher)) return 0;
  if (!read(OSSL_ENCODER_PARAM_PROPERTIES, &properties)) return 0;
  return state.owner.attempt("set_ctx_params", [&] {
    state.cipher = cipher != nullptr ? std::optional<std::string>(cipher) : std::nullopt;
    state.cipher_properties = properties != nullptr ? properties : "";
    return 1;
  });
}

encrypted_key encrypt(const encoder& state, byte_view der, OSSL_PASSPHRASE_CALLBACK* ask,
                      void* argument) {
  if (!state.cipher) throw error(error_code::unknown_name, "no cipher was named");
  OSSL_LIB_CTX* const context = state.owner.context();
  const char* const properties = state.cipher_properties.c_str();
  const owned<EVP_CIPHER, EVP_CIPHER_free> cipher(
      EVP_CIPHER_fetch(context, state.cipher->c_str(), properties));
  if (!cipher) throw error(error_code::unknown_name, "there is no cipher " + *state.cipher);

  secret<PEM_BUFSIZE> buffer;
  char* const password = reinterpret_cast<char*>(buffer.writable_bytes().data());
  std::size_t length = 0;
  const OSSL_PARAM no_prompt[] = {OSSL_PARAM_END};
  if (ask == nullptr || ask(password, PEM_BUFSIZE, &length, no_prompt, argument) != 1) {
    throw error(error_code::password_needed, "the key is to be encrypted");
  }

  const unsigned char* next = der.data();
  const owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free> info(
      check(d2i_PKCS8_PRIV_KEY_INFO(nullptr, &next, std::ssize(der)), "read back a key"));
  return encrypted_key(check(PKCS8_encrypt_ex(-1, cipher.get(), password, static_cast<int>(length),
                                              nullptr, 0, 0, info.get(), context, properties),
                             "encrypt a key"));
}

int write(BIO* out, byte_view file) {
  return BIO_write(out, file.data(), static_cast<int>(file.size())) == std::ssize(file);
}

// PrivateKeyInfo too is encrypted if there is a cipher: that is how `openssl pkey -aes256` asks.
template <structure Structure, key_encoding Encoding>
int encode(void* data, OSSL_CORE_BIO* stream, const void* object, const OSSL_PARAM* /*abstract*/,
           int /*selection*/, OSSL_PASSPHRASE_CALLBACK* ask, void* argument) {
  const auto& state = *static_cast<const encoder*>(data);
  if (object == nullptr) return 0;
  const auto& from = *static_cast<const key*>(object);
  return state.owner.attempt("encode", [&] {
    const auto out = open_stream(state.owner, stream);
    if (Structure == structure::public_key_info) {
      return write(out.get(), write_public_key(from.public_key(), Encoding));
    }
    if (Structure == structure::private_key_info && !state.cipher) {
      return write(out.get(), write_private_key(from.private_key(), {.encoding = Encoding}));
    }
    const auto der = write_private_key(from.private_key(), {.encoding = key_encoding::der});
    const auto encrypted = encrypt(state, der, ask, argument);
    return Encoding == key_encoding::pem ? PEM_write_bio_PKCS8(out.get(), encrypted.get())
                                         : i2d_PKCS8_bio(out.get(), encrypted.get());
  });
}

// What `openssl pkey -text` prints, under the labels that later versions of OpenSSL use.
int encode_text(void* data, OSSL_CORE_BIO* stream, const void* object,
                const OSSL_PARAM* /*abstract*/, int selection, OSSL_PASSPHRASE_CALLBACK* /*ask*/,
                void* /*argument*/) {
  const instance& owner = static_cast<const encoder*>(data)->owner;
  if (object == nullptr) return 0;
  const auto& from = *static_cast<const key*>(object);
  return owner.attempt("encode", [&] {
    const auto out = open_stream(owner, stream);
    const auto print = [&](const char* label, byte_view bytes) {
      check(BIO_printf(out.get(), "%s:\n", label), "print a key");
      check(ASN1_buf_print(out.get(), bytes.data(), bytes.size(), 4), "print a key");
    };
    const byte_view ek = from.public_key().bytes();
    const bool with_private = from.private_part && selects(selection, private_bit);
    check(BIO_printf(out.get(), "%s %s-Key:\n", std::string(from.type.kem.name).c_str(),
                     with_private ? "Private" : "Public"),
          "print a key");
    if (with_private && from.has_seed()) print("seed", from.private_part->seed());
    if (with_private) print("dk", from.private_part->bytes());
    print("ek", ek);
    return 1;
  });
}

template <OSSL_FUNC_encoder_encode_fn Encode, OSSL_FUNC_encoder_does_selection_fn DoesSelection>
const OSSL_DISPATCH* encoder_functions() {
  static const OSSL_DISPATCH table[] = {
      entry<OSSL_FUNC_encoder_newctx_fn>(OSSL_FUNC_ENCODER_NEWCTX, create_encoder),
      entry<OSSL_FUNC_encoder_freectx_fn>(OSSL_FUNC_ENCODER_FREECTX, destroy<encoder>),
      entry<OSSL_FUNC_encoder_set_ctx_params_fn>(OSSL_FUNC_ENCODER_SET_CTX_PARAMS,
                                                 set_encoder_params),
      entry<OSSL_FUNC_encoder_settable_ctx_params_fn>(OSSL_FUNC_ENCODER_SETTABLE_CTX_PARAMS,
                                                      settable_encoder_params),
      entry(OSSL_FUNC_ENCODER_DOES_SELECTION, DoesSelection),
      entry(OSSL_FUNC_ENCODER_ENCODE, Encode),
      {}};
  return table;
}

template <structure Structure, key_encoding Encoding>
const OSSL_DISPATCH* file_encoder() {
  return encoder_functions<encode<Structure, Encoding>, does_selection<Structure>>();
}

// ML-KEM has no parameters to print.
int prints_selection(void* /*provider*/, int selection) {
  return selection == 0 || selects(selection, either_bit);
}

template <const key_type&... Types>
const OSSL_ALGORITHM* encoders_of(type_list<Types...> /*types*/) {
  using enum structure;
  using enum key_encoding;
  static const OSSL_ALGORITHM table[] = {
      {Types.names, "provider=lanekem,output=der,structure=SubjectPublicKeyInfo",
       file_encoder<public_key_info, der>(), nullptr}...,
      {Types.names, "provider=lanekem,output=pem,structure=SubjectPublicKeyInfo",
       file_encoder<public_key_info, pem>(), nullptr}...,
      {Types.names, "provider=lanekem,output=der,structure=EncryptedPrivateKeyInfo",
       file_encoder<encrypted_private_key_info, der>(), nullptr}...,
      {Types.names, "provider=lanekem,output=pem,structure=EncryptedPrivateKeyInfo",
       file_encoder<encrypted_private_key_info, pem>(), nullptr}...,
      {Types.names, "provider=lanekem,output=der,structure=PrivateKeyInfo",
       file_encoder<private_key_info, der>(), nullptr}...,
      {Types.names, "provider=lanekem,output=pem,structure=PrivateKeyInfo",
       file_encoder<private_key_info, pem>(), nullptr}...,
      {Types.names, "provider=lanekem,output=text",
       encoder_functions<encode_text, prints_selection>(), nullptr}...,
      {}};
  return table;
}

// Decoders. They have no state, so their context is the provider's.

void* create_decoder(void* provider) { return provider; }
void free_decoder(void* /*provider*/) {}

// The stream's next DER sequence, which may be anyone's private key; empty if it has none.
secret_bytes read_sequence(BIO* in) {
  const detail::error_queue_guard guard;
  const owned<ASN1_TYPE, ASN1_TYPE_free> item(
      static_cast<ASN1_TYPE*>(ASN1_item_d2i_bio(ASN1_ITEM_rptr(ASN1_ANY), in, nullptr)));
  if (!item || ASN1_TYPE_get(item.get()) != V_ASN1_SEQUENCE) return {};
  const byte_buffer der(const_cast<std::uint8_t*>(ASN1_STRING_get0_data(item->value.sequence)),
                        static_cast<std::size_t>(ASN1_STRING_length(item->value.sequence)));
  secret_bytes copy(der.begin(), der.end());
  wipe(der);
  return copy;
}

// Returning 1 without a key lets the next decoder try; a bad ML-KEM key stops them all.
template <const key_type& Type, structure Structure>
int decode(void* provider, OSSL_CORE_BIO* stream, int /*selection*/, OSSL_CALLBACK* callback,
           void* argument, OSSL_PASSPHRASE_CALLBACK* /*ask*/, void* /*ask_argument*/) {
  const instance& owner = instance_of(provider);
  return owner.attempt("decode", [&] {
    const secret_bytes der = read_sequence(open_stream(owner, stream).get());
    key found{owner, Type};
    const auto keep = [&](auto decoded) {
      if (decoded && &decoded->algorithm() == &Type.kem) found.hold(std::move(*decoded));
    };
    if (Structure == structure::public_key_info) {
      keep(decode_subject_public_key_info(der, owner.context()));
    } else {
      keep(decode_private_key_info(der, owner.context()));
    }
    if (!found.public_part) return 1;

    int kind = OSSL_OBJECT_PKEY;
    const OSSL_PARAM description[] = {
        OSSL_PARAM_int(OSSL_OBJECT_PARAM_TYPE, &kind),
        OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE,
                                         const_cast<char*>(Type.kem.name.data()), 0),
        OSSL_PARAM_octet_string(OSSL_OBJECT_PARAM_REFERENCE, &found, sizeof found), OSSL_PARAM_END};
    return callback(description, argument);
  });
}

int export_decoded(void* /*provider*/, const void* reference, std::size_t size,
                   OSSL_CALLBACK* callback, void* argument) {
  return size == sizeof(key) &&
         export_key(const_cast<void*>(reference), either_bit, callback, argument) != 0;
}

template <const key_type& Type, structure Structure>
const OSSL_DISPATCH* decoder_functions() {
  static const OSSL_DISPATCH table[] = {
      entry<OSSL_FUNC_decoder_newctx_fn>(OSSL_FUNC_DECODER_NEWCTX, create_decoder),
      entry<OSSL_FUNC_decoder_freectx_fn>(OSSL_FUNC_DECODER_FREECTX, free_decoder),
      entry<OSSL_FUNC_decoder_does_selection_fn>(OSSL_FUNC_DECODER_DOES_SELECTION,
                                                 does_selection<Structure>),
      entry<OSSL_FUNC_decoder_decode_fn>(OSSL_FUNC_DECODER_DECODE, decode<Type, Structure>),
      entry<OSSL_FUNC_decoder_export_object_fn>(OSSL_FUNC_DECODER_EXPORT_OBJECT, export_decoded),
      {}};
  return table;
}

template <const key_type&... Types>
const OSSL_ALGORITHM* decoders_of(type_list<Types...> /*types*/) {
  static const OSSL_ALGORITHM table[] = {
      {Types.names, "provider=lanekem,input=der,structure=SubjectPublicKeyInfo",
       decoder_functions<Types, structure::public_key_info>(), nullptr}...,
      {Types.names, "provider=lanekem,input=der,structure=PrivateKeyInfo",
       decoder_functions<Types, structure::private_key_info>(), nullptr}...,
      {}};
  return table;
}

}  // namespace

const OSSL_ALGORITHM* encoders() { return encoders_of(ml_kem_types{}); }
const OSSL_ALGORITHM* decoders() { return decoders_of(ml_kem_types{}); }

}  // namespace lanekem::provider
