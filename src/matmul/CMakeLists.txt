# The products that are compiled once, here. Each is in an object of its own, so a program links only those it calls.
target_sources(sluice_host PRIVATE cpu_tile.cpp)

# Its loops are fast only when vectorised, whatever the build type.
set_source_files_properties(cpu_tile.cpp TARGET_DIRECTORY sluice_host PROPERTIES COMPILE_OPTIONS -O3)

if(SLUICE_CUDA)
  target_sources(sluice PRIVATE
    bytes.cu fallback.cu floats.cu host.cpp repack.cu short_floats.cu split.cu)
endif()
