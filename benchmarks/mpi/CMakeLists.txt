foreach(build IN LISTS SLUICE_BUILDS)
  sluice_add_program(benchmark_mpi_${build} ${build} across.cu)
  target_link_libraries(benchmark_mpi_${build} PRIVATE sluice::mpi)
endforeach()
