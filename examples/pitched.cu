// Adds two pitched matrices: by an algorithm, with a[i][j] in a lambda, and in a kernel of your own.
#include "example.hpp"

#include <sluice/pipeline.hpp>

#include <iostream>

namespace sl = sluice;

namespace {

using input = sl::pitched_view<const float>;
using output = sl::pitched_view<float>;

void add_by_transform(input a, input b, output c) { sl::transform(a, b, c, std::plus<>{}); }

void add_by_index(input a, input b, output c) {
  const auto sum_at = [=] SLUICE_FN(sl::index_t i, sl::index_t j) { return a[i][j] + b[i][j]; };
  sl::views::indices(c.rows(), c.cols()) | sl::transform(sum_at) | sl::into(c);
}

#ifdef __CUDACC__
/// A view carries its shape and pitch, so it is all that a kernel needs. Each block takes a row.
__global__ void add_rows(input a, input b, output c) {
  const std::size_t i = blockIdx.x;
  for (std::size_t j = threadIdx.x; j < c.cols(); j += blockDim.x) {
    c[i][j] = a[i][j] + b[i][j];
  }
}

void add_by_hand(input a, input b, output c) {
  add_rows<<<static_cast<unsigned>(c.rows()), 128>>>(a, b, c);
  example::check(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess, "the kernel's launch");
}
#else
/// In the CPU build device memory is ordinary memory, and a kernel is a loop.
void add_by_hand(input a, input b, output c) {
  for (std::size_t i = 0; i < c.rows(); ++i) {
    for (std::size_t j = 0; j < c.cols(); ++j) {
      c[i][j] = a[i][j] + b[i][j];
    }
  }
}
#endif

void show(const char* way, void (*add)(input, input, output)) {
  const sl::device_matrix<float> a{{1, 2}, {3, 4}};
  const sl::device_matrix<float> b{{5, 6}, {7, 8}};

  // The sum goes in the middle of a wider matrix, so its pitch differs from theirs.
  sl::device_matrix<float> frame(2, 4, -1);
  const output c = frame.view().block(0, 1, 2, 2);
  add(a, b, c);

  std::cout << '\n'
            << way << ", from a pitch of " << a.pitch() << " bytes to one of " << c.pitch() << ":\n"
            << c << '\n';
  example::check(sl::to_host(frame) == std::vector<float>{-1, 6, 8, -1, -1, 10, 12, -1}, way);
}

} // namespace

int main() {
  return example::run([] {
    show("sl::transform(a, b, c, plus)", add_by_transform);
    show("a[i][j] + b[i][j] in a lambda", add_by_index);
    show("a[i][j] + b[i][j] by hand", add_by_hand);
  });
}
