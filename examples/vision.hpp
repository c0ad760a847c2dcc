// The operators. Each is a function of an output's indices, which `views::indices` supplies without dividing.
#pragma once

#include <sluice/pipeline.hpp>

#include <cmath>

namespace vision {

namespace sl = sluice;
using sl::index_t;

struct size {
  int height;
  int width;

  [[nodiscard]] SLUICE_FN int area() const { return height * width; }
};

/// An NCHW tensor in device memory.
struct images {
  const float* data;
  int count;
  int channels;
  size each;

  [[nodiscard]] SLUICE_FN const float* plane(int image, int channel) const {
    return data + (((index_t{image} * channels) + channel) * each.area());
  }
};

/// The two pixels on either side of a coordinate, which is first moved to lie within the image.
struct neighbours {
  int low;
  int high;
  float fraction;

  SLUICE_FN neighbours(float coordinate, int length) {
    const float within = std::fmin(std::fmax(coordinate, 0.F), static_cast<float>(length - 1));
    low = static_cast<int>(within);
    high = std::min(low + 1, length - 1);
    fraction = within - static_cast<float>(low);
  }

  [[nodiscard]] SLUICE_FN float mix(float at_low, float at_high) const {
    return at_low + (fraction * (at_high - at_low));
  }
};

SLUICE_FN inline float bilinear(const float* plane, size of, float y, float x) {
  const neighbours rows(y, of.height);
  const neighbours cols(x, of.width);
  const auto along = [&](int row) {
    return cols.mix(plane[(row * of.width) + cols.low], plane[(row * of.width) + cols.high]);
  };
  return rows.mix(along(rows.low), along(rows.high));
}

/// Bilinear, with pixels sampled at their centres: PyTorch's `align_corners=False`.
inline void resize(images in, size to, sl::span<float> out) {
  const float step_y = static_cast<float>(in.each.height) / static_cast<float>(to.height);
  const float step_x = static_cast<float>(in.each.width) / static_cast<float>(to.width);
  const auto pixel = [=] SLUICE_FN(int plane, int i, int j) {
    return bilinear(in.plane(0, plane), in.each, ((static_cast<float>(i) + 0.5F) * step_y) - 0.5F,
                    ((static_cast<float>(j) + 0.5F) * step_x) - 0.5F);
  };
  sl::views::indices(in.count * in.channels, to.height, to.width) | sl::transform(pixel) | sl::into(out);
}

/// A region of interest, in the pixels of a feature map. Like torchvision's, its image is not checked.
struct box {
  int image;
  float left, top, right, bottom;
};

/// Where the regions' results go: boxes x channels x bins.
struct binned {
  sl::span<float> values;
  int channels;
  size bins;

  binned(sl::span<float> out, std::size_t boxes, int channels, size bins)
      : values(out), channels(channels), bins(bins) {
    if (out.size() < boxes * channels * bins.area()) {
      throw sl::shape_error("the destination has no room for every bin of every box");
    }
  }

  SLUICE_FN float& operator()(index_t box, int channel, int i, int j) const {
    return values[(((box * channels) + channel) * bins.area()) + (i * bins.width) + j];
  }
};

/// One bin of a box along one axis. It rounds as torchvision does, which matters for a sample on the map's very edge.
struct sampled_bin {
  float length;
  float start;

  SLUICE_FN sampled_bin(float from, float to, int bin, int bins)
      : length(((to - 0.5F) - (from - 0.5F)) / static_cast<float>(bins)),
        start((from - 0.5F) + (static_cast<float>(bin) * length)) {}

  [[nodiscard]] SLUICE_FN float sample(int which, int samples) const {
    return start + ((static_cast<float>(which) + 0.5F) * length / static_cast<float>(samples));
  }
};

/// torchvision's `roi_align` with `aligned=True`: each bin is the mean of `samples` x `samples` bilinear samples.
inline void roi_align(images maps, sl::span<const box> boxes, size bins, int samples, sl::span<float> out) {
  if (samples < 1) {
    throw sl::shape_error("roi_align: it needs a sample in each bin");
  }
  const binned result(out, boxes.size(), maps.channels, bins);

  // Finding a sample costs more than reading it, so each thread reads it in several channels.
  constexpr int together = 4;
  const float weight = 1 / static_cast<float>(samples * samples);

  const auto fill_bin = [=] SLUICE_FN(int group, int b, int i, int j) {
    const box region = boxes[b];
    const sampled_bin down(region.top, region.bottom, i, bins.height);
    const sampled_bin across(region.left, region.right, j, bins.width);
    const int first = group * together;
    float sums[together]{};
    for (int row = 0; row < samples; ++row) {
      const float y = down.sample(row, samples);
      for (int col = 0; col < samples; ++col) {
        const float x = across.sample(col, samples);
        if (y < -1 || y > static_cast<float>(maps.each.height) || x < -1 || x > static_cast<float>(maps.each.width)) {
          continue;
        }
        for (int k = 0; k < together; ++k) {
          sums[k] += bilinear(maps.plane(region.image, std::min(first + k, maps.channels - 1)), maps.each, y, x);
        }
      }
    }
    for (int k = 0; k < together; ++k) {
      if (first + k < maps.channels) {
        result(b, first + k, i, j) = sums[k] * weight;
      }
    }
  };
  // Channels change slowest, so that the few planes in use stay in the cache while every box visits them.
  const int groups = (maps.channels + together - 1) / together;
  sl::for_each(sl::views::indices(groups, boxes.size(), bins.height, bins.width), fill_bin);
}

/// The pixels of one bin along one axis, once the box is rounded to whole pixels.
struct pixel_range {
  int begin;
  int end;

  SLUICE_FN pixel_range(float from, float to, int bin, int bins, int length) {
    const int first = static_cast<int>(std::round(from));
    const int count = std::max(static_cast<int>(std::round(to)) - first + 1, 1);
    const float step = static_cast<float>(count) / static_cast<float>(bins);
    begin = std::max(first + static_cast<int>(std::floor(static_cast<float>(bin) * step)), 0);
    end = std::min(first + static_cast<int>(std::ceil(static_cast<float>(bin + 1) * step)), length);
  }
};

/// torchvision's `roi_pool`: each bin is the greatest of its pixels, or 0 if it has none.
inline void roi_pool(images maps, sl::span<const box> boxes, size bins, sl::span<float> out) {
  const binned result(out, boxes.size(), maps.channels, bins);
  const auto fill_bin = [=] SLUICE_FN(int channel, int b, int i, int j) {
    const box region = boxes[b];
    const pixel_range rows(region.top, region.bottom, i, bins.height, maps.each.height);
    const pixel_range cols(region.left, region.right, j, bins.width, maps.each.width);
    const float* plane = maps.plane(region.image, channel);
    float best = rows.begin < rows.end && cols.begin < cols.end ? -INFINITY : 0;
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int x = cols.begin; x < cols.end; ++x) {
        best = std::fmax(best, plane[(y * maps.each.width) + x]);
      }
    }
    result(b, channel, i, j) = best;
  };
  sl::for_each(sl::views::indices(maps.channels, boxes.size(), bins.height, bins.width), fill_bin);
}

/// A position in a volume, or its lengths.
struct voxel {
  int z, y, x;

  [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(z) * y * x; }
};

/// Cuts a block of the lengths `crop` from each corner on. What lies outside the volume is 0.
inline void crop_3d(const float* volume, voxel whole, sl::span<const voxel> corners, voxel crop, sl::span<float> out) {
  const auto value = [=] SLUICE_FN(int n, int dz, int dy, int dx) {
    const auto [z, y, x] = voxel{corners[n].z + dz, corners[n].y + dy, corners[n].x + dx};
    const bool inside = z >= 0 && z < whole.z && y >= 0 && y < whole.y && x >= 0 && x < whole.x;
    return inside ? volume[(((index_t{z} * whole.y) + y) * whole.x) + x] : 0;
  };
  sl::views::indices(corners.size(), crop.z, crop.y, crop.x) | sl::transform(value) | sl::into(out);
}

} // namespace vision
