// The vision example's region operators as a C function, which against_torchvision.py loads.
#include "../examples/vision.hpp"

#include <cstdio>

/// ROI Align, or with no samples ROI Pool. The pointers are to device memory. Returns whether it worked.
extern "C" bool pool_regions(const float* data, int images, int channels, int height, int width,
                             const vision::box* first_box, int box_count, int side, int samples, float* first_out) {
  try {
    const vision::images maps{data, images, channels, {height, width}};
    const vision::size bins{side, side};
    const sluice::span boxes(first_box, static_cast<std::size_t>(box_count));
    const sluice::span out(first_out, boxes.size() * channels * bins.area());
    if (samples > 0) {
      vision::roi_align(maps, boxes, bins, samples, out);
    } else {
      vision::roi_pool(maps, boxes, bins, out);
    }
    return true;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return false;
  }
}
