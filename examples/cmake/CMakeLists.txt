cmake_minimum_required(VERSION 3.19)
project(warp C)

set(GPU gfx1100 CACHE STRING "The GPU whose macros the host build sees")
execute_process(
  COMMAND gpudefs defines ${GPU} --lang hip --target-only --format cmake -o gpu.cmake
  WORKING_DIRECTORY ${CMAKE_BINARY_DIR}
  COMMAND_ERROR_IS_FATAL ANY)
include(${CMAKE_BINARY_DIR}/gpu.cmake)

add_executable(print_warp ../print_warp.c)
target_compile_options(print_warp PRIVATE ${GPUDEFS_OPTIONS})
