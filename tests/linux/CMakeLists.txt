# Only for the machine that the kernel module is for, with headers that know kernel TLS over ARIA.
include(CheckSymbolExists)
check_symbol_exists(TLS_CIPHER_ARIA_GCM_256 linux/tls.h HAVE_KERNEL_TLS_ARIA)
if(HAVE_KERNEL_TLS_ARIA AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_executable(linux-guest guest.c)
  target_link_libraries(linux-guest PRIVATE test_support)
endif()
