# Installs the headers, the libraries and the package that find_package(sluice) reads, or packs them in an archive.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/sluice")

install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/sluice" TYPE INCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" TYPE DOC)
install(TARGETS sluice_host EXPORT sluice-host)
install(EXPORT sluice-host NAMESPACE sluice:: DESTINATION "${package_dir}")
if(SLUICE_CUDA)
  install(TARGETS sluice EXPORT sluice-cuda)
  install(EXPORT sluice-cuda NAMESPACE sluice:: DESTINATION "${package_dir}")
endif()
if(TARGET sluice_mpi)
  install(TARGETS sluice_mpi EXPORT sluice-mpi)
  install(EXPORT sluice-mpi NAMESPACE sluice:: DESTINATION "${package_dir}")
endif()
if(SLUICE_OWNS_CCCL)
  install(DIRECTORY "${SLUICE_CCCL_DIR}/" DESTINATION "${SLUICE_CCCL_INSTALL_DIR}")
endif()

configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/sluice-config.cmake.in" sluice-config.cmake
  INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(sluice-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/sluice-config.cmake" "${PROJECT_BINARY_DIR}/sluice-config-version.cmake"
  DESTINATION "${package_dir}")
foreach(part architectures cccl compilers)
  install(FILES "${CMAKE_CURRENT_LIST_DIR}/sluice-${part}.cmake" DESTINATION "${package_dir}")
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  include(CPack)
endif()
