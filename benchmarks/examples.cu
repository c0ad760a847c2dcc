// The layers and vision examples, beside the kernels that one would write by hand.
#include "by_hand.hpp"
#include "data.hpp"

#include "../examples/layers.hpp"
#include "../examples/vision.hpp"

#include <thrust/functional.h>

namespace bench {
namespace {

constexpr int warp = 32;
constexpr unsigned whole_warp = ~0U;

template <class Op> __device__ float across_warp(float value, Op op) {
  for (int distance = warp / 2; distance > 0; distance /= 2) {
    value = op(value, __shfl_xor_sync(whole_warp, value, distance));
  }
  return value;
}

contender float_limit(std::size_t read, std::size_t written) {
  return limit(read * sizeof(float), written * sizeof(float));
}

/// Two inputs, in [-0.5, 0.5) and [0, 1), and a result for each side.
struct tensors {
  static constexpr std::size_t room = gibibyte / sizeof(float);
  sl::device_vector<float> x = random_vector<float>(room, 1);
  sl::device_vector<float> dy = random_vector<float>(room, 2);
  sl::device_vector<float> ours{room, sl::uninitialized};
  sl::device_vector<float> theirs{room, sl::uninitialized};

  /// Times two ways to the first `count` results. Near zero they may differ by `slack`.
  void race(const std::string& work, std::size_t count, const std::function<void()>& sluice,
            const std::vector<contender>& peers, float slack = 0) {
    sl::fill(ours, NAN); // So that nothing passes on an earlier result.
    sl::fill(theirs, NAN);
    const auto near = [=] SLUICE_FN(float a, float b) { return std::abs(a - b) <= slack + (1e-3F * std::abs(b)); };
    compare({work, sluice, peers,
             [&] { return thrust::equal(thrust::device, ours.data(), ours.data() + count, theirs.data(), near); }});
  }
};

void scale_and_relu(tensors& t) {
  constexpr std::size_t n = tensors::room - (31 * warp); // The ballot below needs whole warps.
  const layers::input x = t.x.subspan(0, n);
  const layers::input dy = t.dy.subspan(0, n);
  const layers::output ours = t.ours.subspan(0, n);
  float* const theirs = t.theirs.data();

  t.race("scale", n, [&] { layers::scale(0.3F, x, ours); },
         {by_hand(n, [=] __device__(int i) { theirs[i] = 0.3F * x[i]; }), float_limit(n, n)});

  sl::bit_mask active(n);
  sl::device_vector<unsigned> their_mask(n / warp);
  unsigned* const words = their_mask.data();
  const auto forward = [=] __device__(int i) {
    const float v = x[i];
    theirs[i] = v > 0 ? v : 0;
    const unsigned word = __ballot_sync(whole_warp, static_cast<int>(v > 0));
    if (i % warp == 0) {
      words[i / warp] = word;
    }
  };
  const auto backward = [=] __device__(int i) {
    const float gradient = dy[i];
    theirs[i] = ((words[i / warp] >> (i % warp)) & 1U) != 0 ? gradient : 0;
  };
  t.race("ReLU and its mask", n, [&] { layers::relu(x, ours, active); },
         {by_hand(n, forward), float_limit(n, n + (n / warp))});
  t.race("ReLU, backward", n, [&] { layers::relu_backward(active, dy, ours); },
         {by_hand(n, backward), float_limit(n + (n / warp), n)});
}

void prelu(tensors& t, int side) {
  constexpr int channels = 256;
  const int pixels = side * side;
  const int images = static_cast<int>(tensors::room) / channels / pixels;
  const layers::nchw shape{static_cast<std::size_t>(images), channels, static_cast<std::size_t>(pixels)};
  const std::size_t n = shape.size();
  const std::string name = "PReLU of " + std::to_string(side) + " x " + std::to_string(side);
  const auto all_slopes = random_vector<float>(channels, 3);
  const layers::input slopes = all_slopes;
  const layers::input x = t.x.subspan(0, n);
  const layers::input dy = t.dy.subspan(0, n);
  const layers::output ours = t.ours.subspan(0, n);
  float* const theirs = t.theirs.data();

  const auto factor = [=] SLUICE_FN(int i) { return x[i] > 0 ? 1 : slopes[i / pixels % channels]; };
  t.race(name, n, [&] { layers::prelu(shape, slopes, x, ours); },
         {by_hand(n, [=] __device__(int i) { theirs[i] = factor(i) * x[i]; }), float_limit(n, n)});
  t.race(name + ", backward", n, [&] { layers::prelu_backward(shape, slopes, x, dy, ours); },
         {by_hand(n, [=] __device__(int i) { theirs[i] = factor(i) * dy[i]; }), float_limit(2 * n, n)});

  const contender add_planes = by_hand(shape.images * channels * warp, [=] __device__(int thread) {
    const int plane = thread / warp;
    float sum = 0;
    for (int i = (plane * pixels) + (thread % warp); i < (plane + 1) * pixels; i += warp) {
      sum += std::fmin(x[i], 0.F) * dy[i];
    }
    sum = across_warp(sum, std::plus<>{});
    if (thread % warp == 0) {
      atomicAdd(&theirs[plane % channels], sum);
    }
  });
  const auto from_zero = [&] {
    require(cudaMemsetAsync(theirs, 0, channels * sizeof(float)));
    add_planes.run();
  };
  t.race(name + ", to the slopes", channels,
         [&] { layers::prelu_slopes_backward(shape, x, dy, ours.subspan(0, channels)); },
         {{"by hand", from_zero}, float_limit(2 * n, 0)});
}

/// By hand, a warp takes each row.
void softmax(tensors& t, int cols) {
  const row_layout layout{static_cast<std::size_t>(cols)};
  const layers::output_rows ours = layout.over(t.ours);
  const std::size_t n = ours.size();
  const float* const x = t.x.data();
  const float* const dy = t.dy.data();
  float* const theirs = t.theirs.data();

  const auto forward = [=] __device__(int thread) {
    const int first = (thread / warp * cols) + (thread % warp);
    const int end = ((thread / warp) + 1) * cols;
    float peak = -INFINITY;
    for (int i = first; i < end; i += warp) {
      peak = std::fmax(peak, x[i]);
    }
    peak = across_warp(peak, cuda::maximum<>{});
    float sum = 0;
    for (int i = first; i < end; i += warp) {
      sum += std::exp(x[i] - peak);
    }
    sum = across_warp(sum, std::plus<>{});
    for (int i = first; i < end; i += warp) {
      theirs[i] = std::exp(x[i] - peak) / sum;
    }
  };
  t.race("softmax" + layout.name(), n, [&] { layers::softmax(layout.over(t.x), ours); },
         {by_hand(ours.rows() * warp, forward), float_limit(n, n)});

  const sl::device_vector<float> shares(t.ours.subspan(0, n));
  const float* const y = shares.data();
  const auto backward = [=] __device__(int thread) {
    const int first = (thread / warp * cols) + (thread % warp);
    const int end = ((thread / warp) + 1) * cols;
    float dot = 0;
    for (int i = first; i < end; i += warp) {
      dot += y[i] * dy[i];
    }
    dot = across_warp(dot, std::plus<>{});
    for (int i = first; i < end; i += warp) {
      theirs[i] = y[i] * (dy[i] - dot);
    }
  };
  t.race(
      "softmax, backward" + layout.name(), n,
      [&] { layers::softmax_backward(layout.over(shares), layout.over(t.dy), ours); },
      {by_hand(ours.rows() * warp, backward), float_limit(2 * n, n)}, 1e-5F / static_cast<float>(cols));
}

/// By hand, a thread makes each output, as in torchvision. The limit reads the maps once.
void regions(tensors& t, vision::size grid, int samples) {
  constexpr int channels = 256;
  constexpr int height = 200;
  constexpr int width = 304;
  const vision::images maps{t.dy.data(), 2, channels, {height, width}};
  constexpr std::size_t read = std::size_t{2} * channels * height * width;
  float* const theirs = t.theirs.data();

  std::mt19937 engine(1);
  std::uniform_real_distribution<float> uniform;
  std::vector<vision::box> host_boxes(1000);
  for (vision::box& box : host_boxes) { // Sides of 4 to 64 pixels, within the map.
    const float across = 4 + (60 * uniform(engine));
    const float down = 4 + (60 * uniform(engine));
    const float left = (width - across) * uniform(engine);
    const float top = (height - down) * uniform(engine);
    box = {static_cast<int>(engine() % 2), left, top, left + across, top + down};
  }
  const sl::device_vector<vision::box> all_boxes(host_boxes);
  const sl::span<const vision::box> boxes = all_boxes;
  const std::size_t n = boxes.size() * channels * grid.area();

  const auto align = [=] __device__(int at) {
    const vision::box box = boxes[at / grid.area() / maps.channels];
    const float* plane = maps.plane(box.image, at / grid.area() % maps.channels);
    const float step_y = (box.bottom - box.top) / static_cast<float>(grid.height * samples);
    const float step_x = (box.right - box.left) / static_cast<float>(grid.width * samples);
    const int first_row = at / grid.width % grid.height * samples;
    const int first_col = at % grid.width * samples;
    float sum = 0;
    for (int row = first_row; row < first_row + samples; ++row) {
      for (int col = first_col; col < first_col + samples; ++col) {
        sum += vision::bilinear(plane, maps.each, box.top + ((static_cast<float>(row) + 0.5F) * step_y) - 0.5F,
                                box.left + ((static_cast<float>(col) + 0.5F) * step_x) - 0.5F);
      }
    }
    theirs[at] = sum / static_cast<float>(samples * samples);
  };
  t.race(
      "ROI Align, 1000 boxes of 256 x 7 x 7", n, [&] { vision::roi_align(maps, boxes, grid, samples, t.ours); },
      {by_hand(n, align), float_limit(read, n)}, 1e-4F);

  const auto pool = [=] __device__(int at) {
    const vision::box box = boxes[at / grid.area() / maps.channels];
    const float* plane = maps.plane(box.image, at / grid.area() % maps.channels);
    const vision::pixel_range rows(box.top, box.bottom, at / grid.width % grid.height, grid.height, maps.each.height);
    const vision::pixel_range cols(box.left, box.right, at % grid.width, grid.width, maps.each.width);
    float best = 0; // No pixel here is negative.
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int x = cols.begin; x < cols.end; ++x) {
        best = std::fmax(best, plane[(y * maps.each.width) + x]);
      }
    }
    theirs[at] = best;
  };
  t.race("ROI Pool, the same", n, [&] { vision::roi_pool(maps, boxes, grid, t.ours); },
         {by_hand(n, pool), float_limit(read, n)});

  const vision::size to{333, 500};
  const std::size_t resized = std::size_t{2} * channels * to.area();
  const float step_y = static_cast<float>(height) / static_cast<float>(to.height);
  const float step_x = static_cast<float>(width) / static_cast<float>(to.width);
  const auto resize = [=] __device__(int at) {
    theirs[at] = vision::bilinear(maps.plane(0, at / to.area()), maps.each,
                                  ((static_cast<float>(at / to.width % to.height) + 0.5F) * step_y) - 0.5F,
                                  ((static_cast<float>(at % to.width) + 0.5F) * step_x) - 0.5F);
  };
  t.race(
      "resize 200 x 304 to 333 x 500", resized, [&] { vision::resize(maps, to, t.ours); },
      {by_hand(resized, resize), float_limit(read, resized)}, 1e-4F);
}

void crops(tensors& t) {
  const vision::voxel whole{600, 640, 640};
  const vision::voxel crop{96, 96, 96};
  std::mt19937 engine(1);
  std::vector<vision::voxel> host_corners(128);
  for (vision::voxel& corner : host_corners) {
    corner = {static_cast<int>(engine() % (whole.z - crop.z)), static_cast<int>(engine() % (whole.y - crop.y)),
              static_cast<int>(engine() % (whole.x - crop.x))};
  }
  const sl::device_vector<vision::voxel> all_corners(host_corners);
  const sl::span<const vision::voxel> corners = all_corners;
  const std::size_t n = corners.size() * crop.count();
  const float* const volume = t.x.data();
  float* const theirs = t.theirs.data();

  const auto cut = [=] __device__(int at) {
    const vision::voxel corner = corners[at / crop.x / crop.y / crop.z];
    const int z = corner.z + (at / crop.x / crop.y % crop.z);
    const int y = corner.y + (at / crop.x % crop.y);
    theirs[at] = volume[(((z * whole.y) + y) * whole.x) + corner.x + (at % crop.x)];
  };
  t.race("128 crops of 96 x 96 x 96", n, [&] { vision::crop_3d(volume, whole, corners, crop, t.ours); },
         {by_hand(n, cut), float_limit(n, n)});
}

const suite examples("examples", [] {
  tensors t;
  sl::transform(t.x, t.x, thrust::placeholders::_1 - 0.5F);
  scale_and_relu(t);
  prelu(t, 56);
  prelu(t, 13);
  softmax(t, 1000);
  softmax(t, 4096);
  regions(t, {7, 7}, 2);
  crops(t);
});

} // namespace
} // namespace bench
