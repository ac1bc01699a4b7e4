#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "files.hpp"

namespace lanekem::cli {

enum class audience { owner, anyone };

// A file that appears whole at commit(), or not at all. Or a stream: "-", a pipe or a device.
class output {
 public:
  output(const std::string& path, audience readers, bool force);
  output(const output&) = delete;
  output& operator=(const output&) = delete;
  ~output();

  [[nodiscard]] bool is_stream() const { return kind_ == kind::stream; }
  // Whether what is written stays out of everyone's sight until commit().
  [[nodiscard]] bool is_hidden() const { return kind_ == kind::unnamed; }
  // Throws if this is a terminal.
  void expect_binary() const;
  // Throws if this is a stream into the very file that `input` reads.
  void expect_apart_from(const file& input) const;

  // Finds a full disk before the work and not after, and spares each write an allocation.
  void reserve(std::uint64_t size) const;
  void write(byte_view bytes);
  void commit();

 private:
  enum class kind { stream, unnamed, temporary_name };

  [[nodiscard]] int link_as(const std::filesystem::path& name) const;
  [[nodiscard]] int rename_without_replacing() const;

  kind kind_ = kind::stream;
  file file_;
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  bool replaces_ = false;
  std::uint64_t size_ = 0;
};

}  // namespace lanekem::cli
