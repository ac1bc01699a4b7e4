// Open files whose failures throw, with the file's name in the message.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <lanekem/openssl/bytes.hpp>

namespace lanekem::cli {

// Reports errno, as "<action> <name>: <reason>".
[[noreturn]] void throw_system_error(const std::string& action, const std::string& name);

class file {
 public:
  file() = default;
  // Takes the result of open() or the like, and throws if that failed.
  file(int descriptor, std::string name, const char* action);
  file(file&& other) noexcept;
  file& operator=(file&& other) noexcept;
  ~file();

  // "-" is standard input.
  static file for_reading(const std::string& path);
  // In TMPDIR, for its owner alone, and with no name.
  static file scratch();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] struct stat status() const;
  // Known for regular files only.
  [[nodiscard]] std::optional<std::uint64_t> remaining_size() const;

  // Fills `buffer` unless the file ends first, and returns the part that was filled.
  [[nodiscard]] byte_buffer read(byte_buffer buffer) const;
  // Stops one byte past `limit`, so that the caller can tell that there is more.
  [[nodiscard]] secret_bytes read_up_to(std::size_t limit) const;
  void write(byte_view bytes) const;
  void rewind() const;

 private:
  int descriptor_ = -1;
  std::string name_;
};

// If one of the three were closed, the next file opened would take its place, and might be sent a
// secret. Using a closed stream still fails afterwards.
void occupy_standard_streams();

// Whether two paths lead to one file, or would once it is made. "-" equals nothing.
bool same_file(const std::string& first, const std::string& second);

}  // namespace lanekem::cli
