// Pictures in files, for the examples that draw them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace pictures {

struct colour {
  std::uint8_t red, green, blue;

  friend bool operator==(const colour&, const colour&) = default;
};

struct picture {
  std::size_t rows;
  std::size_t cols;
  std::vector<colour> pixels;
};

/// A PNG or a JPEG, with white behind what is transparent. Throws with the file's name and the cause.
picture read(const std::filesystem::path& file);

/// The command line `[PICTURE] [-o OUTPUT.png]`.
class files {
public:
  /// Throws with the usage for any other.
  files(std::string program, bool takes_input, int argc, char** argv);

  [[nodiscard]] const std::optional<std::filesystem::path>& input() const { return input_; }

  /// To the output if one was named, and otherwise to the first of `program.png`, `program-2.png`... that is not there.
  void write(const picture& drawn) const;

private:
  std::string program_;
  std::optional<std::filesystem::path> input_;
  std::optional<std::filesystem::path> output_;
};

} // namespace pictures
