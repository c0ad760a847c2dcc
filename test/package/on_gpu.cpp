// Compiled by g++. It makes a vector, and nvcc's code reads it.
#include "checks.hpp"
#include "sum.hpp"

std::optional<bool> is_right_on_gpu() {
  try {
    sluice::device_description();
  } catch (const sluice::cuda_error&) {
    return std::nullopt;
  }
  const sluice::device_vector<int> x{1, 2, 3};
  return sum_75(x) == 6 && sum_80(x) == 6;
}
