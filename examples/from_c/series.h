// A series of readings, kept on the device. This header is plain C: its users need neither nvcc nor sluice.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum series_status { // NOLINT(performance-enum-size): C cannot choose its size.
  series_ok,
  series_no_device,
  series_bad_argument,
  series_out_of_memory,
  series_failed
};

struct series;

struct series_summary {
  double mean;
  double deviation;
};

/// Copies at least one reading to the device. On failure `*made` is null.
enum series_status series_create(const float* readings, size_t count, struct series** made);

/// A null pointer is allowed.
void series_destroy(struct series* series);

enum series_status series_summarise(const struct series* series, struct series_summary* summary);

/// Writes the positions of the readings below `low` or above `high`, in order, and how many they are.
/// If there are more than `room` it fails.
enum series_status series_outside(const struct series* series, double low, double high, size_t* positions, size_t room,
                                  size_t* count);

/// Why this thread's last failed call failed.
const char* series_error(void);

#ifdef __cplusplus
}
#endif
