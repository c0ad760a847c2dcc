#include "dataset.hpp"

#include "idx.hpp"

#include <array>
#include <optional>
#include <random>

namespace fashion {
namespace {

using std::filesystem::path;

constexpr std::array names{"T-shirt/top", "Trouser", "Pullover", "Dress", "Coat",
                           "Sandal",      "Shirt",   "Sneaker",  "Bag",   "Ankle boot"};

struct named_array : idx::array {
  path file;

  [[nodiscard]] std::string image_size() const {
    return std::to_string(dimensions[1]) + " x " + std::to_string(dimensions[2]);
  }
};

/// Unpacking tools turn the dash before "idx" into a dot, and some make a folder of the file's own name around it.
path find_file(const path& usual) {
  std::string dotted = usual.filename().string();
  dotted.at(dotted.find("-idx")) = '.';
  std::error_code unreadable;
  std::optional<path> folder;
  for (const path& file : {usual, path(usual).concat(".gz"), usual.parent_path() / dotted,
                           usual.parent_path() / (dotted + ".gz"), usual / usual.filename(), usual / dotted}) {
    if (is_directory(file, unreadable)) {
      folder = file;
    } else if (exists(file, unreadable)) {
      return file;
    }
  }
  static_cast<void>(exists(usual, unreadable));
  return folder ? *folder
                : throw idx::error(usual, unreadable ? unreadable.message() : "no such file, with or without .gz");
}

named_array read_array(const path& usual, std::size_t rank) {
  const path file = find_file(usual);
  named_array result{idx::read(file), file};
  if (result.dimensions.size() != rank) {
    throw idx::error(file, "its number of dimensions is " + std::to_string(result.dimensions.size()) + ", where " +
                               (rank == 1 ? "labels have 1" : "images have 3"));
  }
  if (result.bytes.empty()) {
    throw idx::error(file, "it holds no data");
  }
  return result;
}

labelled_images with_labels(named_array images, const path& label_file) {
  named_array labels = read_array(label_file, 1);
  if (labels.dimensions[0] != images.dimensions[0]) {
    throw idx::error(labels.file, "it holds " + std::to_string(labels.dimensions[0]) + " labels, but " +
                                      images.file.string() + " holds " + std::to_string(images.dimensions[0]) +
                                      " images");
  }
  return {images.dimensions[1] * images.dimensions[2], std::move(images.bytes), std::move(labels.bytes)};
}

labelled_images noisy_patterns(std::size_t count, unsigned seed) {
  constexpr std::size_t pixels_each = std::size_t{28} * 28;
  labelled_images images{pixels_each, {}, {}};
  std::minstd_rand engine(seed);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t label = engine() % names.size();
    images.labels.push_back(static_cast<std::uint8_t>(label));
    for (std::size_t p = 0; p < pixels_each; ++p) {
      const std::size_t stripe = p / (label + 2) % 2 == 0 ? 32 : 0;
      images.pixels.push_back(static_cast<std::uint8_t>(stripe + (engine() % 224)));
    }
  }
  return images;
}

} // namespace

dataset load(const path& folder) {
  named_array train = read_array(folder / "train-images-idx3-ubyte", 3);
  named_array test = read_array(folder / "t10k-images-idx3-ubyte", 3);
  if (train.image_size() != test.image_size()) {
    throw idx::error(test.file, "its images are " + test.image_size() + ", but those of " + train.file.string() +
                                    " are " + train.image_size());
  }
  return {with_labels(std::move(train), folder / "train-labels-idx1-ubyte"),
          with_labels(std::move(test), folder / "t10k-labels-idx1-ubyte")};
}

dataset generate() { return {noisy_patterns(60'000, 1), noisy_patterns(10'000, 12'345)}; }

std::string class_name(std::uint8_t label) {
  return label < names.size() ? names.at(label) : "class " + std::to_string(label);
}

} // namespace fashion
