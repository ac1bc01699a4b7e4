// A TLS client and a server that it trusts, for the thread test and the race.
#pragma once

#include <openssl/err.h>
#include <openssl/provider.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace lanekem::test {

template <class T>
using owned = std::unique_ptr<T, void (*)(T*)>;

inline void require(bool condition, const std::string& what) {
  if (condition) return;
  ERR_print_errors_fp(stderr);
  throw std::runtime_error("failed to " + what);
}

inline std::string_view provider_of(const EVP_PKEY* key) {
  return OSSL_PROVIDER_get0_name(EVP_PKEY_get0_provider(key));
}

inline owned<X509> self_signed(EVP_PKEY* key) {
  owned<X509> certificate(X509_new(), X509_free);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 86400);
  require(X509_set_pubkey(certificate.get(), key) == 1 &&
              X509_sign(certificate.get(), key, EVP_sha256()) > 0,
          "make a certificate");
  return certificate;
}

// Every handshake is a full one, on `group`, with a P-256 certificate that the client verifies.
struct endpoints {
  owned<SSL_CTX> client, server;

  explicit endpoints(const char* group, OSSL_LIB_CTX* library = nullptr)
      : client(SSL_CTX_new_ex(library, nullptr, TLS_client_method()), SSL_CTX_free),
        server(SSL_CTX_new_ex(library, nullptr, TLS_server_method()), SSL_CTX_free) {
    const owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
    const auto certificate = self_signed(key.get());
    for (SSL_CTX* end : {client.get(), server.get()}) {
      require(SSL_CTX_set1_groups_list(end, group) == 1, std::string("select ") + group);
      SSL_CTX_set_min_proto_version(end, TLS1_3_VERSION);
    }
    SSL_CTX_use_cert_and_key(server.get(), certificate.get(), key.get(), nullptr, 1);
    SSL_CTX_set_num_tickets(server.get(), 0);
    X509_STORE_add_cert(SSL_CTX_get_cert_store(client.get()), certificate.get());
    SSL_CTX_set_verify(client.get(), SSL_VERIFY_PEER, nullptr);
  }
};

// The provider that holds the client's share.
inline std::string_view provider_of_exchange(SSL* server) {
  EVP_PKEY* share = nullptr;
  require(SSL_get_peer_tmp_key(server, static_cast<void*>(&share)) == 1, "find the client's share");
  return provider_of(owned<EVP_PKEY>(share, EVP_PKEY_free).get());
}

}  // namespace lanekem::test
