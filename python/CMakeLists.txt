# The extension module, which only `pip install` builds.

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
find_package(OpenSSL 3 QUIET REQUIRED COMPONENTS Crypto)

if(SKBUILD)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  Python_add_library(fastaria_python MODULE WITH_SOABI ${sources})
  target_link_libraries(fastaria_python PRIVATE fastaria_host_static OpenSSL::Crypto)
  set_target_properties(fastaria_python PROPERTIES OUTPUT_NAME _native C_VISIBILITY_PRESET hidden)
  if(NOT APPLE)
    # The process may hold another version of the libraries.
    target_link_options(fastaria_python PRIVATE LINKER:--exclude-libs,ALL)
  endif()
  install(TARGETS fastaria_python DESTINATION fastaria COMPONENT python)
elseif(FASTARIA_TESTS AND NOT CMAKE_CROSSCOMPILING)
  # Never built: it puts the sources in compile_commands.json, for clang-tidy.
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  if(Python_FOUND)
    add_library(fastaria_python OBJECT EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(fastaria_python PRIVATE Python::Module OpenSSL::Crypto)
  endif()
endif()
