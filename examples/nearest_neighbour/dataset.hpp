// Labelled images on the host: Fashion-MNIST, or a generated stand-in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace fashion {

struct labelled_images {
  std::size_t pixels_each = 0;
  std::vector<std::uint8_t> pixels; ///< Image after image.
  std::vector<std::uint8_t> labels;

  [[nodiscard]] std::size_t count() const { return labels.size(); }
};

struct dataset {
  labelled_images train;
  labelled_images test;
};

/// Where Debian's dataset-fashion-mnist puts it.
inline constexpr const char* usual_folder = "/usr/share/datasets/fashion-mnist";

/// Reads the four files, under MNIST's names with or without ".gz". Throws `idx::error` if one is missing or damaged,
/// holds no image, or does not match the others.
dataset load(const std::filesystem::path& folder);

/// As many images, of the same size: ten patterns under heavy noise. They are the same every time.
dataset generate();

/// Fashion-MNIST's name for a label.
std::string class_name(std::uint8_t label);

} // namespace fashion
