// Reads the IDX files in which MNIST and Fashion-MNIST come.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace idx {

/// A file that cannot be used. The message is its name and then the cause.
class error : public std::runtime_error {
public:
  error(const std::filesystem::path& file, const std::string& cause)
      : std::runtime_error(file.string() + ": " + cause) {}
};

/// An array of bytes, whose last dimension runs fastest.
struct array {
  std::vector<std::size_t> dimensions;
  std::vector<std::uint8_t> bytes;
};

/// Reads a file of unsigned bytes, gzipped or plain. Throws `error` unless it holds exactly what its header says,
/// which is checked before any memory is taken for it.
array read(const std::filesystem::path& file);

} // namespace idx
