# The headers, and the files by which pkg-config and CMake find the libraries under any prefix.

include(CMakePackageConfigHelpers)

install(DIRECTORY include/fastaria TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/fastaria)
install(EXPORT fastaria NAMESPACE fastaria:: FILE fastaria-targets.cmake DESTINATION ${package_dir})
configure_file(cmake/fastaria-config.cmake.in fastaria-config.cmake @ONLY)
write_basic_package_version_file(fastaria-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/fastaria-config.cmake
              ${PROJECT_BINARY_DIR}/fastaria-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(packages fastaria)
if(TARGET fastaria_host)
  list(APPEND packages fastaria-host)
endif()
foreach(package ${packages})
  configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
