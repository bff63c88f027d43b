# Built with the tests, as bin/engine-bench.
add_executable(engine-bench bench.c)
target_link_libraries(engine-bench PRIVATE fastaria_host_static OpenSSL::Crypto)
