cmake_minimum_required(VERSION 3.18)

file(STRINGS include/fastaria/fastaria.h version_line REGEX "define FASTARIA_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(fastaria VERSION ${version} LANGUAGES C DESCRIPTION "Fast, constant-time ARIA")

option(FASTARIA_CORE_ONLY "Build libfastaria alone, which has no dependency" OFF)
option(FASTARIA_TESTS "Build the test programs" OFF)
option(FASTARIA_WERROR "Treat warnings as errors" OFF)

set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries go, under the prefix")
include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Libraries.cmake)

add_subdirectory(src)
set(parts cli openssl-provider python)
if(SKBUILD)
  set(parts python) # a wheel holds the package alone
endif()
foreach(part ${parts})
  if(NOT FASTARIA_CORE_ONLY AND EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
if(FASTARIA_TESTS)
  add_subdirectory(tests)
endif()

include(cmake/Package.cmake)
include(cmake/Deb.cmake)
