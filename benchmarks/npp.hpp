// NPP's filters of a square image, with its edges replicated. Where the toolkit has no NPP, each list is empty.
#pragma once

#include "harness.hpp"

#include <cstdint>

namespace bench::npp {

std::vector<contender> nine_points(const float* in, float* out, int side);

/// NPP has no filter that gives both gradients as one byte.
std::vector<contender> sobel_one_way(const std::uint8_t* in, std::uint8_t* out, int side);

std::vector<contender> gaussian(bool down, const std::uint8_t* in, std::uint8_t* out, int side);

} // namespace bench::npp
