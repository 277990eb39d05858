#include "base/digest.h"

#define OPENSSL_API_COMPAT 10101

#include <fmt/core.h>
#include <openssl/sha.h>

#include "base/files.h"

namespace lockstep {

std::string Sha256(std::span<const uint8_t> bytes) {
  uint8_t digest[SHA256_DIGEST_LENGTH];
  // The one-line SHA256() would link all of OpenSSL, and read the system's configuration for it.
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(digest, &context);
  std::string text;
  for (const uint8_t byte : digest) text += fmt::format("{:02x}", byte);
  return text;
}

std::string Sha256(std::string_view text) {
  return Sha256(std::span(reinterpret_cast<const uint8_t*>(text.data()), text.size()));
}

std::string Sha256OfFile(const std::string& path) { return Sha256(ReadFile(path, kMaxFileBytes)); }

}  // namespace lockstep
