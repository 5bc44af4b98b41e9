# cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure
cmake_minimum_required(VERSION 3.20)
project(acme C)

add_library(port SHARED port.c)
set_target_properties(port PROPERTIES OUTPUT_NAME acme C_STANDARD 11)
target_include_directories(port PRIVATE .)
# A fused multiply-add that the spec does not ask for is not exact.
target_compile_options(port PRIVATE -O2 -ffp-contract=off)

find_program(KARAT karat)
enable_testing()
add_test(NAME conformance COMMAND ${KARAT} run $<TARGET_FILE:port>)
