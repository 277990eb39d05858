cmake_minimum_required(VERSION 3.16)
project(my_kernels C)
enable_testing()

find_package(Lockstep 0.3 REQUIRED)

add_library(port STATIC port.c)
target_link_libraries(port PRIVATE Lockstep::port_header m)

# With the suite's version pinned, a newer Lockstep cannot fail an unrelated change.
lockstep_port_test(port_gate PORT port ARGS --suite gate@3)
