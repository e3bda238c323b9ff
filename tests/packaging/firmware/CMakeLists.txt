# The board example as a project of its own. tools/checks/firmware.sh adds the manual's lines.
cmake_minimum_required(VERSION 3.16)
project(firmware C)

add_compile_options(-Os -Wall -Wextra -Werror)
file(GLOB sources app/*.c)
add_executable(firmware ${sources})
include(manual.cmake)
