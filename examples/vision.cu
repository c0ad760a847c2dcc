// Resizes images, pools boxes by ROI Align and ROI Pool, and cuts a batch of 3D crops. vision.hpp holds the operators.
#include "example.hpp"
#include "vision.hpp"

namespace vision {
namespace {

using example::check_close;

constexpr int image_count = 2;
constexpr int channels = 6;
constexpr size map_size{25, 38};
constexpr size bins{7, 5};

/// The indices of element i of a tensor whose last three lengths are given.
std::array<int, 4> indices_of(std::size_t i, int second, int third, int fourth) {
  const int n = static_cast<int>(i);
  return {n / fourth / third / second, n / fourth / third % second, n / fourth % third, n % fourth};
}

/// Random feature maps. The references look at every pixel of a plane, and so need no care at its edges.
struct scene {
  std::vector<float> pixels = example::random_floats(1, std::size_t{image_count} * channels * map_size.area());
  sl::device_vector<float> on_device{pixels};
  images maps{on_device.data(), image_count, channels, map_size};

  template <class Visit> void each_pixel(int image, int channel, Visit visit) const {
    for (int p = 0; p < map_size.area(); ++p) {
      visit(p / map_size.width, p % map_size.width, pixels[(((image * channels) + channel) * map_size.area()) + p]);
    }
  }

  [[nodiscard]] double sample(int image, int channel, double y, double x) const {
    const auto tent = [](double at, int pixel, int length) {
      return std::max(0.0, 1 - std::abs(std::clamp(at, 0.0, length - 1.0) - pixel));
    };
    double sum = 0;
    each_pixel(image, channel, [&](int row, int col, float value) {
      sum += value * tent(y, row, map_size.height) * tent(x, col, map_size.width);
    });
    return sum;
  }
};

/// Some hang over an edge, one is smaller than a pixel, and one lies outside altogether.
std::vector<box> some_boxes() {
  std::vector<box> boxes{{0, 0, 0, 38, 25}, {1, 10.2F, 7.6F, 10.4F, 7.9F}, {0, 50, 40, 60, 45}};
  const std::vector<float> u = example::random_floats(2, 4 * 20, 0, 1);
  for (std::size_t i = 0; i < u.size(); i += 4) {
    const float left = (40 * u[i]) - 6;
    const float top = (27 * u[i + 1]) - 6;
    boxes.push_back({static_cast<int>(i / 4 % image_count), left, top, left + (25 * u[i + 2]), top + (20 * u[i + 3])});
  }
  return boxes;
}

void try_resize(const scene& s, size to, const char* what) {
  sl::device_vector<float> out(std::size_t{image_count} * channels * to.area());
  resize(s.maps, to, out);

  const auto expected = [&](std::size_t at) {
    const auto [image, channel, i, j] = indices_of(at, channels, to.height, to.width);
    return s.sample(image, channel, ((i + 0.5) * map_size.height / to.height) - 0.5,
                    ((j + 0.5) * map_size.width / to.width) - 0.5);
  };
  check_close(out, expected, what, 1e-4);
}

void try_roi_align(const scene& s, const std::vector<box>& boxes) {
  const sl::device_vector<box> regions(boxes);
  sl::device_vector<float> out(boxes.size() * channels * bins.area());
  roi_align(s.maps, regions, bins, 2, out);

  const auto expected = [&](std::size_t at) {
    const auto [b, channel, i, j] = indices_of(at, channels, bins.height, bins.width);
    double sum = 0;
    for (const double down : {0.25, 0.75}) {
      for (const double across : {0.25, 0.75}) {
        const double y = std::lerp(boxes[b].top, boxes[b].bottom, (i + down) / bins.height) - 0.5;
        const double x = std::lerp(boxes[b].left, boxes[b].right, (j + across) / bins.width) - 0.5;
        const bool near = y >= -1 && y <= map_size.height && x >= -1 && x <= map_size.width;
        sum += near ? s.sample(boxes[b].image, channel, y, x) : 0;
      }
    }
    return sum / 4;
  };
  check_close(out, expected, "ROI Align", 1e-4);
}

void try_roi_pool(const scene& s, const std::vector<box>& boxes) {
  const sl::device_vector<box> regions(boxes);
  sl::device_vector<float> out(boxes.size() * channels * bins.area());
  roi_pool(s.maps, regions, bins, out);

  // In float, whose rounding is part of torchvision's definition.
  const auto overlaps = [](int pixel, float from, float to, int bin, int count) {
    const float step = (std::round(to) - std::round(from) + 1) / static_cast<float>(count);
    const float start = static_cast<float>(pixel) - std::round(from);
    return start + 1 > static_cast<float>(bin) * step && start < static_cast<float>(bin + 1) * step;
  };
  const auto expected = [&](std::size_t at) {
    const auto [b, channel, i, j] = indices_of(at, channels, bins.height, bins.width);
    const box& region = boxes[b];
    std::vector<float> inside;
    s.each_pixel(region.image, channel, [&](int row, int col, float value) {
      if (overlaps(row, region.top, region.bottom, i, bins.height) &&
          overlaps(col, region.left, region.right, j, bins.width)) {
        inside.push_back(value);
      }
    });
    return inside.empty() ? 0 : *std::ranges::max_element(inside);
  };
  check_close(out, expected, "ROI Pool", 0);
}

void try_crops() {
  constexpr voxel whole{20, 30, 41};
  constexpr voxel crop{8, 9, 11};
  const std::vector<float> values = example::random_floats(3, whole.count());
  const std::vector<voxel> corners{{0, 0, 0}, {5, 11, 17}, {12, 21, 30}, {-3, -2, -5}, {16, 25, 36}};
  const sl::device_vector<float> volume(values);
  const sl::device_vector<voxel> on_device(corners);
  sl::device_vector<float> out(corners.size() * crop.count());
  crop_3d(volume.data(), whole, on_device, crop, out);

  std::vector<float> expected(out.size());
  for (std::size_t at = 0; at < corners.size() * values.size(); ++at) {
    const auto [n, z, y, x] = indices_of(at, whole.z, whole.y, whole.x);
    const voxel d{z - corners[n].z, y - corners[n].y, x - corners[n].x};
    if (std::min({d.z, d.y, d.x}) >= 0 && d.z < crop.z && d.y < crop.y && d.x < crop.x) {
      expected[(((((n * crop.z) + d.z) * crop.y) + d.y) * crop.x) + d.x] = values[at % values.size()];
    }
  }
  check_close(out, [&](std::size_t at) { return expected[at]; }, "3D crops", 0);
}

} // namespace
} // namespace vision

int main() {
  return example::run([] {
    const vision::scene scene;
    vision::try_resize(scene, {41, 53}, "resize 25 x 38 to 41 x 53");
    vision::try_resize(scene, {10, 15}, "resize 25 x 38 to 10 x 15");
    vision::try_roi_align(scene, vision::some_boxes());
    vision::try_roi_pool(scene, vision::some_boxes());
    vision::try_crops();
  });
}
