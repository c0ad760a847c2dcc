// The wrapper: the only file that sees sluice, and the only one that nvcc compiles.
#include "series.h"

#include <sluice/pipeline.hpp>

#include <cmath>
#include <cstdio>
#include <span>

namespace sl = sluice;

struct series {
  sl::device_vector<float> readings;
};

namespace {

/// Of a fixed size, so that reporting a failure cannot fail too.
thread_local std::array<char, 256> last_error{};

series_status fail(series_status status, const char* why) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", why);
  return status;
}

/// An exception must not unwind through C, so each entry point turns it into a status.
template <class Work> series_status guarded(Work work, series_status on_cuda_error = series_failed) noexcept {
  try {
    work();
    return series_ok;
  } catch (const sl::shape_error& failure) {
    return fail(series_bad_argument, failure.what());
  } catch (const sl::out_of_memory& failure) {
    return fail(series_out_of_memory, failure.what());
  } catch (const std::bad_alloc& failure) {
    return fail(series_out_of_memory, failure.what());
  } catch (const sl::cuda_error& failure) {
    return fail(on_cuda_error, failure.what());
  } catch (const std::exception& failure) {
    return fail(series_failed, failure.what());
  } catch (...) {
    return fail(series_failed, "an unknown exception");
  }
}

series_summary summarise(sl::span<const float> readings) {
  const auto count = static_cast<double>(readings.size());
  const double mean = sl::reduce(readings, 0.0) / count;
  const auto squared_distance = [=] SLUICE_FN(float v) { return (v - mean) * (v - mean); };
  return {mean, std::sqrt((readings | sl::transform(squared_distance) | sl::sum) / count)};
}

std::size_t find_outside(sl::span<const float> readings, double low, double high, std::span<std::size_t> positions) {
  const auto outside = [=] SLUICE_FN(sl::index_t i) { return readings[i] < low || readings[i] > high; };
  sl::device_vector<std::size_t> found(std::min(positions.size(), readings.size()), sl::uninitialized);
  const std::size_t count = sl::compact(sl::views::iota(readings.size()), found, outside);
  sl::copy(found.subspan(0, count), positions);
  return count;
}

} // namespace

series_status series_create(const float* readings, size_t count, series** made) {
  if (made != nullptr) {
    *made = nullptr;
  }
  if (made == nullptr || readings == nullptr || count == 0) {
    return fail(series_bad_argument, "series_create: there are no readings, or nowhere to put the series");
  }
  if (const series_status status = guarded(sl::device_description, series_no_device); status != series_ok) {
    return status;
  }
  return guarded([&] { *made = new series{sl::device_vector<float>(std::span(readings, count))}; });
}

void series_destroy(series* series) { delete series; }

series_status series_summarise(const series* series, series_summary* summary) {
  if (series == nullptr || summary == nullptr) {
    return fail(series_bad_argument, "series_summarise: a pointer is null");
  }
  return guarded([&] { *summary = summarise(series->readings); });
}

series_status series_outside(const series* series, double low, double high, size_t* positions, size_t room,
                             size_t* count) {
  if (series == nullptr || positions == nullptr || count == nullptr) {
    return fail(series_bad_argument, "series_outside: a pointer is null");
  }
  return guarded([&] { *count = find_outside(series->readings, low, high, {positions, room}); });
}

const char* series_error() { return last_error.data(); }
