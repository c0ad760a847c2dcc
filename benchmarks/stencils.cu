// Windows of matrices and volumes, beside a kernel with a thread for each result, and NPP where the toolkit has it.
#include "by_hand.hpp"
#include "data.hpp"
#include "npp.hpp"

#include <cuda/std/mdspan>

namespace bench {
namespace {
namespace of_stencils {

using byte = std::uint8_t;
namespace views = sl::views;
namespace border = sl::border;

struct five_points {
  template <class At> SLUICE_FN auto operator()(const At& at) const {
    return (at(0, 0) * 0.6F) + ((at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)) * 0.1F);
  }
};
struct nine_points {
  template <class At> SLUICE_FN float operator()(const At& at) const {
    return five_points{}(at) + ((at(-1, -1) + at(-1, 1) + at(1, -1) + at(1, 1)) * 0.05F);
  }
};
struct seven_points {
  template <class At> SLUICE_FN float operator()(const At& at) const {
    return (at(0, 0, 0) * 0.4F) +
           ((at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) + at(0, 0, 1)) * 0.1F);
  }
};
struct sobel {
  template <class At> SLUICE_FN byte operator()(const At& at) const {
    const int across = at(-1, 1) + (2 * at(0, 1)) + at(1, 1) - at(-1, -1) - (2 * at(0, -1)) - at(1, -1);
    const int down = at(1, -1) + (2 * at(1, 0)) + at(1, 1) - at(-1, -1) - (2 * at(-1, 0)) - at(-1, 1);
    return static_cast<byte>(std::min(std::abs(across) + std::abs(down), 255));
  }
};
template <int Down, int Across> struct gaussian {
  template <class At> SLUICE_FN byte operator()(const At& at) const {
    const auto pair = [&](int apart) { return at(-apart * Down, -apart * Across) + at(apart * Down, apart * Across); };
    return static_cast<byte>(((70 * at(0, 0)) + (56 * pair(1)) + (28 * pair(2)) + (8 * pair(3)) + pair(4) + 128) >> 8);
  }
};
template <int Radius> struct greatest {
  template <class At> SLUICE_FN auto operator()(const At& at) const {
    auto most = at(0, 0);
    for (int row = -Radius; row <= Radius; ++row) {
      for (int col = -Radius; col <= Radius; ++col) {
        most = cuda::maximum{}(most, at(row, col));
      }
    }
    return most;
  }
};
struct blurred_pixel {
  template <class At> SLUICE_FN uchar3 operator()(const At& at) const {
    const auto blur = [&](auto channel) {
      return static_cast<byte>(
          ((4 * at(0, 0).*channel) + at(-1, 0).*channel + at(1, 0).*channel + at(0, -1).*channel + at(0, 1).*channel) /
          8);
    };
    return {blur(&uchar3::x), blur(&uchar3::y), blur(&uchar3::z)};
  }
};
struct is_peak {
  template <class At> SLUICE_FN bool operator()(const At& at) const { return at(0, 0) == greatest<1>{}(at); }
};
struct squared {
  SLUICE_FN float operator()(float value) const { return value * value; }
};
struct distance {
  SLUICE_FN float operator()(float a, float b) const { return std::abs(a - b); }
};

/// The neighbours of one element as a hand-written kernel finds them, clamped to the edges.
template <class T> struct neighbours {
  const T* data;
  int side;
  int plane;
  int row;
  int col;

  SLUICE_FN T operator()(int down, int across) const { return (*this)(0, down, across); }
  SLUICE_FN T operator()(int deeper, int down, int across) const {
    const auto moved = [&](int from, int by) {
      return by < 0 ? std::max(from + by, 0) : std::min(from + by, side - 1);
    };
    return data[(((moved(plane, deeper) * side) + moved(row, down)) * side) + moved(col, across)];
  }
};

template <class T, class F> struct one_result {
  const T* in;
  T* out;
  int side;
  int step = 1;

  SLUICE_FN void operator()(int i) const {
    const int cols = side / step;
    out[i] = F{}(neighbours<T>{in, side, 0, i / cols * step, i % cols * step});
  }
};

/// An expert's five points: a thread walks down four columns, with its rows in registers. `side` is a multiple of 16.
__global__ void walk_down(const float* in, float* out, int side) {
  const auto col = static_cast<int>(4 * ((blockIdx.x * blockDim.x) + threadIdx.x));
  if (col >= side) {
    return;
  }
  const auto four = [&](int row) {
    return *reinterpret_cast<const float4*>(in + (std::clamp(row, 0, side - 1) * side) + col);
  };
  const auto point = [](float own, float up, float down, float left, float right) {
    return (own * 0.6F) + ((up + down + left + right) * 0.1F);
  };
  const auto first = static_cast<int>(blockIdx.y * 16);
  float4 up = four(first - 1);
  float4 own = four(first);
  for (int row = first; row < first + 16; ++row) {
    const float4 down = four(row + 1);
    const float left = in[(row * side) + std::max(col - 1, 0)];
    const float right = in[(row * side) + std::min(col + 4, side - 1)];
    *reinterpret_cast<float4*>(out + (row * side) + col) = {
        point(own.x, up.x, down.x, left, own.y), point(own.y, up.y, down.y, own.x, own.z),
        point(own.z, up.z, down.z, own.y, own.w), point(own.w, up.w, down.w, own.z, right)};
    up = own;
    own = down;
  }
}

/// A square of random elements, and room for results.
template <class T> struct square {
  int side;
  std::size_t size = static_cast<std::size_t>(side) * static_cast<std::size_t>(side);
  std::size_t bytes = size * sizeof(T);
  sl::device_vector<byte> noise = random_vector<byte>(std::same_as<T, uchar3> ? bytes : 0);
  sl::device_vector<T> x = made();
  sl::device_vector<T> ours{x};
  sl::device_vector<T> theirs{x};

  [[nodiscard]] sl::device_vector<T> made() const {
    if constexpr (std::same_as<T, uchar3>) {
      return sl::span(reinterpret_cast<const T*>(noise.data()), size) | sl::to<sl::device_vector>();
    } else {
      return random_vector<T>(size);
    }
  }
  [[nodiscard]] auto in() const { return x | views::as_matrix(side, side); }

  [[nodiscard]] bool is_right(std::size_t count) const {
    using Part = std::conditional_t<std::same_as<T, uchar3>, byte, T>;
    return agree(reinterpret_cast<const Part*>(ours.data()), reinterpret_cast<const Part*>(theirs.data()),
                 count * sizeof(T) / sizeof(Part));
  }

  /// Times `F` of each window. The `others` write to `ours`, and so run before sluice does once more.
  template <int Down, int Across, class F, class... Step>
  void time(const std::string& work, const std::vector<contender>& others = {}, Step... apart) {
    const int step = (1 * ... * static_cast<int>(apart.along[0]));
    const std::size_t count = size / static_cast<std::size_t>(step * step);
    std::vector<contender> peers{limit(bytes, count * sizeof(T)),
                                 by_hand(count, one_result<T, F>{x.data(), theirs.data(), side, step})};
    peers.insert(peers.end(), others.begin(), others.end());
    const auto run = [&] {
      in() | views::windows<Down, Across>(border::clamp, apart...) | sl::transform(F{}) | sl::into(ours);
    };
    compare({work, run, peers, [&] { return run(), is_right(count); }});
  }
};

void jacobi_step(square<float>& grid) {
  float residual = 0;
  const auto next =
      grid.in() | views::windows<1, 1>(border::clamp) | sl::transform(five_points{}) | views::tee(grid.ours);
  const contender plain =
      by_hand(grid.size, one_result<float, five_points>{grid.x.data(), grid.theirs.data(), grid.side});
  compare({"Jacobi step with its residual",
           [&] { residual = views::zip(next, grid.in()) | sl::transform(distance{}) | sl::maximum; },
           {limit(grid.bytes, grid.bytes), {"by hand, no residual", plain.run}},
           [&] {
             return grid.is_right(grid.size) &&
                    close(residual, views::zip(grid.theirs, grid.x) | sl::transform(distance{}) | sl::maximum);
           }});
}

/// Calls that lie just beside the plain ones. Each is checked against the fallback.
void neighbouring_calls(square<float>& grid) {
  const auto time = [&](const char* work, const auto& view, auto ours, auto theirs, std::size_t written) {
    compare({work,
             [&] { view | sl::into(ours); },
             {limit(grid.bytes, written)},
             [&] {
               view | sl::into(sl::fallback, theirs);
               return sl::equal(ours, theirs, nearly_equal{});
             }});
  };
  const auto side = static_cast<std::size_t>(grid.side);
  const auto inner = [&](auto& all) {
    return sl::pitched_view(all.data(), side, side).block(1, 1, side - 2, side - 2);
  };
  const auto five = sl::transform(five_points{});
  time("5 points, inside into a block", grid.in() | views::windows<1, 1>(border::inside) | five, inner(grid.ours),
       inner(grid.theirs), grid.bytes);
  time("5 points of a lazy input", grid.in() | sl::transform(squared{}) | views::windows<1, 1>(border::wrap) | five,
       sl::span<float>(grid.ours), sl::span<float>(grid.theirs), grid.bytes);
  sl::bit_mask ours(grid.size);
  sl::bit_mask theirs(grid.size);
  time("3 x 3 peaks into a mask", grid.in() | views::windows<1, 1>(border::clamp) | sl::transform(is_peak{}),
       ours.view(), theirs.view(), grid.size / 8);
}

void floats() {
  square<float> grid{10'000};
  const dim3 blocks((grid.side / 4 / 128) + 1, grid.side / 16);
  grid.time<1, 1, five_points>(
      "5 points of floats",
      {{"by hand, in registers", [&] { walk_down<<<blocks, 128>>>(grid.x.data(), grid.ours.data(), grid.side); }}});
  grid.time<1, 1, nine_points>("9 points of floats", npp::nine_points(grid.x.data(), grid.ours.data(), grid.side));
  jacobi_step(grid);
  grid.time<1, 1, greatest<1>>("3 x 3 max pooling, step 2", {}, sl::step{2, 2});
  grid.time<2, 2, greatest<2>>("5 x 5 maximum of floats");
  neighbouring_calls(grid);
  square<float>{10'001}.time<1, 1, five_points>("5 points of floats, odd pitch");
  square<double>{8'000}.time<1, 1, five_points>("5 points of doubles");
}

void volume() {
  constexpr int side = 464;
  const auto x = random_vector<float>(std::size_t{side} * side * side);
  sl::device_vector<float> ours(x.size());
  sl::device_vector<float> theirs(x.size());
  const cuda::std::mdspan u(x.data(), side, side, side);
  const float* const in = x.data();
  float* const out = theirs.data();
  const auto one = [=] SLUICE_FN(int i) {
    out[i] = seven_points{}(neighbours<float>{in, side, i / (side * side), i / side % side, i % side});
  };
  compare({"7 points of 464^3 floats",
           [&] { u | views::windows<1, 1, 1>(border::clamp) | sl::transform(seven_points{}) | sl::into(ours); },
           {limit(x.size() * sizeof(float), x.size() * sizeof(float)), by_hand(x.size(), one)},
           [&] { return agree(ours.data(), theirs.data(), x.size()); }});
}

void bytes() {
  square<byte> image{16'384};
  image.time<1, 1, sobel>("Sobel of bytes", npp::sobel_one_way(image.x.data(), image.ours.data(), image.side));
  image.time<0, 4, gaussian<0, 1>>("9-tap Gaussian of bytes, along rows",
                                   npp::gaussian(false, image.x.data(), image.ours.data(), image.side));
  image.time<4, 0, gaussian<1, 0>>("9-tap Gaussian of bytes, down columns",
                                   npp::gaussian(true, image.x.data(), image.ours.data(), image.side));
  image.time<1, 1, greatest<1>>("3 x 3 max pooling of bytes, step 2", {}, sl::step{2, 2});
  square<byte>{16'381}.time<1, 1, sobel>("Sobel of bytes, odd pitch");
  square<uchar3>{10'000}.time<1, 1, blurred_pixel>("5 points of 3-byte pixels");
}

const suite stencils("stencils", [] {
  floats();
  volume();
  bytes();
});

} // namespace of_stencils
} // namespace
} // namespace bench
