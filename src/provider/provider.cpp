// The module's entry point, and what it tells libcrypto and libssl about itself.
#include "provider.hpp"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/params.h>
#include <openssl/prov_ssl.h>

#include <cstdarg>
#include <string>
#include <string_view>

#include <lanekem/backend.hpp>

namespace lanekem::provider {

instance::instance(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core_functions)
    : handle_(handle), context_(OSSL_LIB_CTX_new_child(handle, core_functions), OSSL_LIB_CTX_free) {
  for (const OSSL_DISPATCH* function = core_functions; function->function_id != 0; ++function) {
    const int id = function->function_id;
    if (id == OSSL_FUNC_CORE_NEW_ERROR) new_error_ = OSSL_FUNC_core_new_error(function);
    if (id == OSSL_FUNC_CORE_VSET_ERROR) vset_error_ = OSSL_FUNC_core_vset_error(function);
    if (id == OSSL_FUNC_CORE_SET_ERROR_DEBUG) {
      set_error_debug_ = OSSL_FUNC_core_set_error_debug(function);
    }
  }
}

void instance::report(const char* operation, error_code reason, const char* format,
                      ...) const noexcept {
  std::va_list arguments;
  va_start(arguments, format);
  new_error_(handle_);
  set_error_debug_(handle_, "", 0, operation);
  vset_error_(handle_, static_cast<std::uint32_t>(reason), format, arguments);
  va_end(arguments);
}

std::optional<byte_view> find_bytes(const OSSL_PARAM* parameters, const char* name) {
  const OSSL_PARAM* const parameter = OSSL_PARAM_locate_const(parameters, name);
  if (parameter == nullptr) return std::nullopt;
  const void* data = nullptr;
  std::size_t size = 0;
  if (OSSL_PARAM_get_octet_string_ptr(parameter, &data, &size) != 1 ||
      (data == nullptr && size != 0)) {
    throw error(error_code::unsupported, std::string(name) + " must be an octet string");
  }
  return byte_view(static_cast<const std::uint8_t*>(data), size);
}

namespace {

const OSSL_ALGORITHM* query_operation(void* /*provider*/, int operation, int* no_store) {
  *no_store = 0;
  // From 3.5 on OpenSSL reads and writes ML-KEM's files itself, under options of its own that must
  // keep working. It moves the keys to and from this provider as it needs.
  const bool openssl_has_key_files = OpenSSL_version_num() >= 0x30500000;
  switch (operation) {
    case OSSL_OP_KEYMGMT:
      return key_managers();
    case OSSL_OP_KEM:
      return kems();
    case OSSL_OP_ENCODER:
      return openssl_has_key_files ? nullptr : encoders();
    case OSSL_OP_DECODER:
      return openssl_has_key_files ? nullptr : decoders();
    default:
      return nullptr;
  }
}

bool describe_group(const key_type& type, OSSL_CALLBACK* callback, void* argument) {
  char* const name = const_cast<char*>(type.tls_group);
  unsigned id = type.tls_group_id;
  unsigned security_bits = type.security_bits;
  unsigned is_kem = 1;
  int tls_1_3 = TLS1_3_VERSION;
  int no_limit = 0;
  int never = -1;
  const OSSL_PARAM description[] = {
      OSSL_PARAM_construct_utf8_string(OSSL_CAPABILITY_TLS_GROUP_NAME, name, 0),
      OSSL_PARAM_construct_utf8_string(OSSL_CAPABILITY_TLS_GROUP_NAME_INTERNAL, name, 0),
      OSSL_PARAM_construct_utf8_string(OSSL_CAPABILITY_TLS_GROUP_ALG, name, 0),
      OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_ID, &id),
      OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_SECURITY_BITS, &security_bits),
      OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_IS_KEM, &is_kem),
      OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MIN_TLS, &tls_1_3),
      OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MAX_TLS, &no_limit),
      OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MIN_DTLS, &never),
      OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MAX_DTLS, &never),
      OSSL_PARAM_END};
  return callback(description, argument) != 0;
}

template <const key_type&... Types>
bool describe_groups(type_list<Types...> /*types*/, OSSL_CALLBACK* callback, void* argument) {
  return (describe_group(Types, callback, argument) && ...);
}

int get_capabilities(void* /*provider*/, const char* capability, OSSL_CALLBACK* callback,
                     void* argument) {
  // Having none of a capability is no failure: libssl would take it for one.
  return std::string_view(capability) != "TLS-GROUP" ||
         describe_groups(all_types{}, callback, argument);
}

const OSSL_PARAM* gettable_params(void* /*provider*/) {
  static const OSSL_PARAM table[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, nullptr, 0),
                                     OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, nullptr, 0),
                                     OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, nullptr, 0),
                                     OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, nullptr),
                                     OSSL_PARAM_END};
  return table;
}

int get_params(void* /*provider*/, OSSL_PARAM* parameters) {
  const auto answer = [parameters](const char* name, auto set, auto value) {
    OSSL_PARAM* const parameter = OSSL_PARAM_locate(parameters, name);
    return parameter == nullptr || set(parameter, value) == 1;
  };
  return answer(OSSL_PROV_PARAM_NAME, OSSL_PARAM_set_utf8_ptr, "lanekem") &&
         answer(OSSL_PROV_PARAM_VERSION, OSSL_PARAM_set_utf8_ptr, LANEKEM_PROVIDER_VERSION) &&
         answer(OSSL_PROV_PARAM_BUILDINFO, OSSL_PARAM_set_utf8_ptr, backend().data()) &&
         answer(OSSL_PROV_PARAM_STATUS, OSSL_PARAM_set_int, 1);
}

const OSSL_ITEM* get_reason_strings(void* /*provider*/) {
  constexpr auto reason = [](error_code code, const char* text) {
    return OSSL_ITEM{static_cast<unsigned>(code), const_cast<char*>(text)};
  };
  static const OSSL_ITEM table[] = {reason(error_code::unknown_name, "unknown name"),
                                    reason(error_code::unsupported, "unsupported"),
                                    reason(error_code::wrong_length, "wrong length"),
                                    reason(error_code::invalid_key, "invalid key"),
                                    reason(error_code::invalid_ciphertext, "invalid ciphertext"),
                                    reason(error_code::wrong_key_kind, "wrong kind of key"),
                                    reason(error_code::malformed_file, "malformed key file"),
                                    reason(error_code::password_needed, "no pass phrase"),
                                    reason(error_code::random_failed, "no random bytes"),
                                    reason(error_code::libcrypto_failed, "internal error"),
                                    {}};
  return table;
}

const OSSL_DISPATCH provider_functions[] = {
    entry<OSSL_FUNC_provider_teardown_fn>(OSSL_FUNC_PROVIDER_TEARDOWN, destroy<instance>),
    entry<OSSL_FUNC_provider_query_operation_fn>(OSSL_FUNC_PROVIDER_QUERY_OPERATION,
                                                 query_operation),
    entry<OSSL_FUNC_provider_get_capabilities_fn>(OSSL_FUNC_PROVIDER_GET_CAPABILITIES,
                                                  get_capabilities),
    entry<OSSL_FUNC_provider_gettable_params_fn>(OSSL_FUNC_PROVIDER_GETTABLE_PARAMS,
                                                 gettable_params),
    entry<OSSL_FUNC_provider_get_params_fn>(OSSL_FUNC_PROVIDER_GET_PARAMS, get_params),
    entry<OSSL_FUNC_provider_get_reason_strings_fn>(OSSL_FUNC_PROVIDER_GET_REASON_STRINGS,
                                                    get_reason_strings),
    {}};

}  // namespace
}  // namespace lanekem::provider

extern "C" int OSSL_provider_init(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* in,
                                  const OSSL_DISPATCH** out, void** provctx) {
  // A program with its own copy of OpenSSL may load this module, and tear it down as it exits. The
  // libcrypto that came with the module must not have shut itself down by then. A libcrypto shared
  // with the program is set up already, and ignores this.
  if (OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr) != 1) return 0;

  using lanekem::provider::instance;
  std::unique_ptr<instance> loaded(new (std::nothrow) instance(handle, in));
  if (!loaded || loaded->context() == nullptr) return 0;
  *out = lanekem::provider::provider_functions;
  *provctx = loaded.release();
  return 1;
}
