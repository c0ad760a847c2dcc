// How many frames lie between a call and its launch. It is built without optimisation, and run under SLUICE_TRACE=1.
#include "../support/types.hpp"

#include <sluice/pipeline.hpp>

#include <boost/test/unit_test.hpp>

#include <dlfcn.h>
#include <execinfo.h>

#include <array>
#include <cstdio>
#include <span>
#include <string_view>

namespace sl = sluice;

namespace {

/// sluice's frames on the stack, from `launch` up.
int frames_above_launch() {
  std::array<void*, 64> stack{};
  int count = 0;
  for (const void* frame : std::span(stack.data(), backtrace(stack.data(), stack.size()))) {
    Dl_info found{};
    const std::string_view name = dladdr(frame, &found) != 0 && found.dli_sname != nullptr ? found.dli_sname : "";
    if (count > 0 && name.find("test_method") != std::string_view::npos) {
      return count;
    }
    count += count > 0 || name.find("6launchI") != std::string_view::npos ? 1 : 0;
  }
  return 0;
}

/// A launch prints its trace, so this takes the place of stderr.
class launch_watcher {
public:
  launch_watcher() : original_(std::exchange(stderr, fopencookie(this, "w", {nullptr, note, nullptr, nullptr}))) {
    BOOST_REQUIRE(std::setvbuf(stderr, nullptr, _IONBF, 0) == 0);
  }
  launch_watcher(const launch_watcher&) = delete;
  launch_watcher& operator=(const launch_watcher&) = delete;
  ~launch_watcher() { (void)std::fclose(std::exchange(stderr, original_)); }

  int frames = 0;

private:
  static ssize_t note(void* self, const char* /*text*/, std::size_t length) {
    if (const int found = frames_above_launch(); found > 0) { // Other lines of the trace come from no launch.
      static_cast<launch_watcher*>(self)->frames = found;
    }
    return static_cast<ssize_t>(length);
  }

  std::FILE* original_;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(frames_suite, launch_watcher)

BOOST_AUTO_TEST_CASE(a_sum_is_launched_within_seven_frames) {
  const sl::device_vector<int> x{1, 2, 3};
  const auto total = sl::sum(x);
  BOOST_TEST(total == 6);
  BOOST_TEST((frames > 0 && frames <= 7), frames << " frames");
}

BOOST_AUTO_TEST_CASE(a_piped_compaction_is_launched_within_seven_frames) {
  sl::device_vector<int> x{1, 2, 3};
  const std::size_t count = x | sl::compact(test::is_odd{}) | sl::into(x);
  BOOST_TEST(count == 2U);
  BOOST_TEST((frames > 0 && frames <= 7), frames << " frames");
}

BOOST_AUTO_TEST_SUITE_END()
