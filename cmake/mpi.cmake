# sluice::mpi, where there is an MPI. It uses nothing of either build, so it is linked beside one or both.

option(SLUICE_MPI "Build sluice::mpi if MPI is found" ON)
if(NOT SLUICE_MPI)
  return()
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings, which MPI 3 removed")
endif()
find_package(MPI 3.0 QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "No MPI was found (Debian: libopenmpi-dev and openmpi-bin), so sluice::mpi is left out")
  return()
endif()

set(folder "${PROJECT_SOURCE_DIR}/src/mpi")
add_library(sluice_mpi STATIC "${folder}/splitters.cpp" "${folder}/team.cpp" "${folder}/traffic.cpp"
  "${folder}/../message.cpp")
add_library(sluice::mpi ALIAS sluice_mpi)
set_target_properties(sluice_mpi PROPERTIES EXPORT_NAME mpi POSITION_INDEPENDENT_CODE ON)
target_compile_features(sluice_mpi PUBLIC cxx_std_20)
target_include_directories(sluice_mpi PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(sluice_mpi PUBLIC MPI::MPI_CXX)
sluice_warnings(sluice_mpi)

if(SLUICE_BENCHMARKS)
  add_subdirectory(benchmarks/mpi)
endif()

if(NOT SLUICE_TESTS)
  return()
endif()

# SLUICE_MPIRUN, followed by a number of ranks and a program, starts a test on this machine, over loopback and shared
# memory alone. The options are Open MPI's. Ranks may outnumber the cores, and a container may forbid ptrace.
execute_process(COMMAND "${MPIEXEC_EXECUTABLE}" --version OUTPUT_VARIABLE mpi_version ERROR_QUIET)
if(mpi_version MATCHES "Open ?(MPI|RTE)")
  set(SLUICE_MPIRUN "${MPIEXEC_EXECUTABLE}" --allow-run-as-root --oversubscribe --bind-to none
    --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca btl_vader_single_copy_mechanism none
    --mca mpi_yield_when_idle 1 -x OMP_NUM_THREADS=1 -n)
endif()

# sluice_add_mpi_test(<name> <build> <command>...). Two mpiruns that start at once race to make one folder.
function(sluice_add_mpi_test name build)
  add_test(NAME ${build}.${name} COMMAND ${ARGN})
  set_tests_properties(${build}.${name} PROPERTIES
    SKIP_RETURN_CODE ${SLUICE_SKIP_CODE} LABELS "${build};mpi" TIMEOUT 300 RESOURCE_LOCK mpirun)
endfunction()
