# The kernels on the CPU: the host build, with this folder's headers found before the real ones.
find_package(Boost 1.70 CONFIG QUIET COMPONENTS context)
if(NOT TARGET Boost::context)
  message(WARNING "Boost.Context is missing (Debian: libboost-context-dev), so the simulated tests are skipped")
  add_test(NAME simulated.needs_boost_context COMMAND sh -c "exit ${SLUICE_SKIP_CODE}")
  set_tests_properties(simulated.needs_boost_context PROPERTIES SKIP_RETURN_CODE ${SLUICE_SKIP_CODE})
  return()
endif()

add_library(sluice_simulated STATIC scheduler.cpp)
target_include_directories(sluice_simulated BEFORE PUBLIC include)
target_compile_definitions(sluice_simulated PUBLIC SLUICE_HAS_KERNELS=1)
target_link_libraries(sluice_simulated PUBLIC sluice::host Boost::context)
sluice_warnings(sluice_simulated)

# Thrust binds references to null policies. AddressSanitizer still stops at a real null access.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,null -fno-sanitize-recover=all)
# Packs hold unset elements by design, and the compiler cannot see that they go unread.
target_compile_options(sluice_simulated PUBLIC ${sanitizers} -g1 -Wno-maybe-uninitialized -Wno-array-bounds)
# The same checks compile much faster as calls and as traps.
target_compile_options(sluice_simulated INTERFACE -fsanitize-undefined-trap-on-error
  $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
target_link_options(sluice_simulated PUBLIC ${sanitizers})

set(simulated_build simulated PARENT_SCOPE)
