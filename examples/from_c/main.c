// A C program that finds the spikes in a signal, through a small wrapper round GPU code.
#include "series.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { count = 1000000, spike_every = 199999, room = 16 };
enum { skipped = 77 }; // The exit code with no GPU.

static float readings[count];

static void check(int agrees, const char* what) {
  if (!agrees) {
    fprintf(stderr, "wrong result: %s\n", what);
    exit(1); // NOLINT(concurrency-mt-unsafe)
  }
}

static void require(enum series_status status) {
  if (status != series_ok) {
    fprintf(stderr, "%s\n", series_error());
    exit(status == series_no_device ? skipped : 1); // NOLINT(concurrency-mt-unsafe)
  }
}

int main(void) {
  double sum = 0;
  double squares = 0;
  for (size_t i = 0; i < count; ++i) {
    readings[i] = (float)(20 + sin((double)i / 100) + ((i + 1) % spike_every == 0 ? 9 : 0));
    sum += readings[i];
    squares += (double)readings[i] * readings[i];
  }
  const double mean = sum / count;

  struct series* signal = NULL;
  struct series_summary summary;
  require(series_create(readings, count, &signal));
  require(series_summarise(signal, &summary));
  printf("%d readings have a mean of %.4f and a deviation of %.4f\n", count, summary.mean, summary.deviation);
  check(fabs(summary.mean - mean) < 1e-6, "the mean");
  check(fabs(summary.deviation - sqrt((squares / count) - (mean * mean))) < 1e-6, "the deviation");

  const double low = summary.mean - (5 * summary.deviation);
  const double high = summary.mean + (5 * summary.deviation);
  size_t spikes[room];
  size_t found = 0;
  require(series_outside(signal, low, high, spikes, room, &found));
  check(found == count / spike_every, "the number of spikes");
  for (size_t i = 0; i < found; ++i) {
    check(spikes[i] == ((i + 1) * spike_every) - 1, "a spike's position");
    printf("  a spike of %.2f at %zu\n", readings[spikes[i]], spikes[i]);
  }

  check(series_outside(signal, low, high, spikes, 2, &found) == series_bad_argument, "the status for too little room");
  printf("With room for two, sluice's exception comes back as a status:\n  %s\n", series_error());
  series_destroy(signal);
  return 0;
}
