// Runs the suites, or reports them as skipped where there is no GPU.
#define BOOST_TEST_ALTERNATIVE_INIT_API
#include <boost/test/unit_test.hpp>

#include <sluice/core/call.hpp>

#include <iostream>

int main(int argc, char** argv) {
#ifdef SLUICE_TESTS_ARE_LEFT_OUT
  std::cout << "skipped: SLUICE_TESTS_RUN_ON_GPU is off, so these tests were compiled but not linked\n";
  return SLUICE_SKIP_CODE;
#endif
  try {
    const auto device = sluice::device_description();
    std::cout << "running on the " << device << '\n';
  } catch (const sluice::cuda_error& no_gpu) {
    std::cout << "skipped: " << no_gpu.what() << '\n';
    return SLUICE_SKIP_CODE;
  }
  return boost::unit_test::unit_test_main([] { return true; }, argc, argv);
}
