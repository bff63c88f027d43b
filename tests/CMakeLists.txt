# Each folder here that has test programs builds them into bin/. scripts/test runs them.
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(part ${parts})
  get_filename_component(part ${part} DIRECTORY)
  add_subdirectory(${part})
endforeach()
