#include "pictures.hpp"

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <strings.h>

namespace pictures {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_pixels = 100'000'000; // stb counts the bytes of four such pictures in an int.

[[noreturn]] void fail(const char* verb, const fs::path& file, const std::string& cause) {
  throw std::runtime_error(std::string("cannot ") + verb + " " + file.string() + ": " + cause);
}

std::string last_error() { return std::generic_category().message(errno); }

struct closer {
  void operator()(std::FILE* file) const { (void)std::fclose(file); }
};

std::string as_png(const picture& drawn) {
  std::string bytes;
  const auto append = [](void* all, void* more, int size) {
    static_cast<std::string*>(all)->append(static_cast<const char*>(more), static_cast<std::size_t>(size));
  };
  if (stbi_write_png_to_func(append, &bytes, static_cast<int>(drawn.cols), static_cast<int>(drawn.rows), 3,
                             drawn.pixels.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  return bytes;
}

} // namespace

picture read(const fs::path& file) {
  const std::unique_ptr<std::FILE, closer> opened(std::fopen(file.c_str(), "rb"));
  if (!opened) {
    fail("read", file, last_error());
  }
  int cols = 0;
  int rows = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(stbi_load_from_file(opened.get(), &cols, &rows, nullptr, 4),
                                                          stbi_image_free);
  if (std::ferror(opened.get()) != 0) {
    fail("read", file, last_error());
  }
  if (!decoded) {
    const char* const reason = stbi_failure_reason();
    fail("read", file, std::string("it is not a whole PNG or JPEG (") + (reason != nullptr ? reason : "") + ")");
  }
  picture result{static_cast<std::size_t>(rows), static_cast<std::size_t>(cols), {}};
  const std::size_t count = result.rows * result.cols;
  if (count > most_pixels) {
    fail("read", file, "it has more than " + std::to_string(most_pixels) + " pixels");
  }
  for (const stbi_uc* own = decoded.get(); result.pixels.size() < count; own += 4) {
    const auto on_white = [&](int level) { return static_cast<std::uint8_t>(255 - ((255 - level) * own[3] / 255)); };
    result.pixels.push_back({on_white(own[0]), on_white(own[1]), on_white(own[2])});
  }
  return result;
}

files::files(std::string program, bool takes_input, int argc, char** argv) : program_(std::move(program)) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  for (auto each = arguments.begin(); each != arguments.end(); ++each) {
    if (*each == "-o" && each + 1 != arguments.end() && !output_) {
      output_ = *++each;
    } else if (takes_input && !input_ && !each->starts_with('-')) {
      input_ = *each;
    } else {
      throw std::runtime_error("unexpected " + *each + "\nusage: " + program_ + (takes_input ? " [PICTURE]" : "") +
                               " [-o OUTPUT.png]");
    }
  }
  if (output_ && strcasecmp(output_->extension().c_str(), ".png") != 0) {
    fail("write", *output_, "the picture is a PNG, so its name must end in .png");
  }
}

void files::write(const picture& drawn) const {
  const std::string bytes = as_png(drawn);
  fs::path file = output_.value_or(program_ + ".png");
  std::unique_ptr<std::FILE, closer> opened(std::fopen(file.c_str(), output_ ? "wb" : "wbx"));
  for (int number = 2; !opened && errno == EEXIST; ++number) {
    file = program_ + "-" + std::to_string(number) + ".png";
    opened.reset(std::fopen(file.c_str(), "wbx"));
  }
  if (!opened || std::fwrite(bytes.data(), 1, bytes.size(), opened.get()) != bytes.size() ||
      std::fclose(opened.release()) != 0) {
    fail("write", file, last_error());
  }
  std::printf("wrote %s\n", file.c_str());
}

} // namespace pictures
