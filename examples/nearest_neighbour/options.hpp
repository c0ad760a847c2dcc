// The command line, and the data that it asks for.
#pragma once

#include "dataset.hpp"
#include "nearest.hpp"

#include <charconv>
#include <cstdio>
#include <optional>

namespace fashion {

inline constexpr const char* usage = "usage: nearest_neighbour [--k N] [--queries N] [--data DIR | --generated]\n"
                                     "  --k N        take the commonest label of the N nearest, by default 1\n"
                                     "  --queries N  label only the first N test images\n"
                                     "  --data DIR   read the four IDX files, gzipped or plain, from DIR\n"
                                     "  --generated  use generated images";

inline constexpr int skipped = 77; ///< The exit code with no GPU, by which CTest knows that a test could not run.

/// The CPU takes a few queries at a time, so that there is progress to show. A GPU takes as many as it can list the
/// neighbours of in 256 MB.
inline std::size_t queries_at_once(std::size_t k) {
#ifdef SLUICE_HOST
  constexpr std::size_t most = 1'000;
#else
  constexpr std::size_t most = 1'000'000;
#endif
  return std::clamp<std::size_t>((std::size_t{1} << 24U) / k, 1, most);
}

struct options {
  std::size_t k = 1;
  std::size_t queries = SIZE_MAX;
  std::optional<std::filesystem::path> folder;
  bool generated = false;
  bool help = false;
};

inline std::size_t positive_count(const std::string& option, const std::string& text) {
  std::size_t count = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count == 0) {
    throw std::invalid_argument(option + " takes a whole number from 1 up, not '" + text + "'");
  }
  return count;
}

inline options parse(const std::vector<std::string>& arguments) {
  options chosen;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string& argument = *next++;
    const std::size_t equals = argument.starts_with("--") ? argument.find('=') : std::string::npos;
    const std::string name = argument.substr(0, equals);
    const auto value = [&] {
      std::string given = equals != std::string::npos ? argument.substr(equals + 1) : "";
      given = equals == std::string::npos && next != arguments.end() ? *next++ : given;
      return !given.empty() ? given : throw std::invalid_argument(name + " needs a value\n" + usage);
    };
    if (name == "--k") {
      chosen.k = positive_count(name, value());
    } else if (name == "--queries") {
      chosen.queries = positive_count(name, value());
    } else if (name == "--data") {
      chosen.folder = value();
    } else if (argument == "--generated") {
      chosen.generated = true;
    } else if (argument == "--help" || argument == "-h") {
      chosen.help = true;
    } else {
      throw std::invalid_argument("unknown argument '" + argument + "'\n" + usage);
    }
  }
  if (chosen.generated && chosen.folder) {
    throw std::invalid_argument("give --data or --generated, not both");
  }
  return chosen;
}

inline dataset find_data(const options& chosen, bool says_where = true) {
  const bool generates = chosen.generated || (!chosen.folder && !std::filesystem::exists(usual_folder));
  const std::filesystem::path folder = chosen.folder.value_or(usual_folder);
  if (says_where) {
    const char* stand_in = "generated, not Fashion-MNIST (for that, install dataset-fashion-mnist or give --data DIR)";
    std::printf("data: %s\n", generates ? stand_in : folder.c_str());
    std::fflush(stdout);
  }
  dataset data = generates ? generate() : load(folder);
  if (chosen.k > data.train.count()) {
    throw std::invalid_argument("--k is " + std::to_string(chosen.k) + ", but there are only " +
                                std::to_string(data.train.count()) + " training images");
  }
  if (data.train.pixels_each > most_pixels) {
    throw std::runtime_error(folder.string() + ": its images have " + std::to_string(data.train.pixels_each) +
                             " pixels, and distances are exact only up to " + std::to_string(most_pixels));
  }
  return data;
}

} // namespace fashion
