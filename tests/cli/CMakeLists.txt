if(CMAKE_SYSTEM_NAME STREQUAL Linux AND TARGET fastaria_cli)
  add_library(cli_faults MODULE faults.c)
  # The program brings the sanitizer's run-time library, if it has one.
  target_compile_options(cli_faults PRIVATE -fno-sanitize=all)
  target_link_options(cli_faults PRIVATE -fno-sanitize=all)
endif()
