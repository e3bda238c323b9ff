cmake_minimum_required(VERSION 3.16)
project(uses_libasync C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBASYNC REQUIRED IMPORTED_TARGET libasync)

add_executable(shared ../programs/libasync.c)
target_link_libraries(shared PkgConfig::LIBASYNC)

add_executable(static ../programs/libasync.c)
target_compile_options(static PRIVATE ${LIBASYNC_STATIC_CFLAGS})
target_link_libraries(static -static ${LIBASYNC_STATIC_LDFLAGS})
