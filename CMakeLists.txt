# SPDX-License-Identifier: MIT
# For add_subdirectory() or FetchContent: the static libraries libasync::core, libasync::time and
# libasync::sync. The other layers, the tests and installing need Meson. See docs/embedded.md.
cmake_minimum_required(VERSION 3.16...3.25)
project(libasync LANGUAGES C)

option(ASYNC_NO_PANIC_TEXT "Leave out panic texts, file names and the names of futures" OFF)
option(ASYNC_CUSTOM_PORT "Build for any processor, whose critical section the program supplies" OFF)

include(CheckCCompilerFlag)
include(CheckCSourceCompiles)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY) # a board's program does not link without its script

# The headers decide whether there is an operating system, and the list of sources must agree.
check_c_source_compiles("
  #include \"${PROJECT_SOURCE_DIR}/libasync-core/include/libasync/base.h\"
  typedef char hosted[ASYNC_HOSTED ? 1 : -1];" LIBASYNC_HOSTED)
check_c_compiler_flag(-fmacro-prefix-map=a=b LIBASYNC_HAS_PREFIX_MAP)

function(libasync_add_layer name)
  set(folder "${PROJECT_SOURCE_DIR}/libasync-${name}")
  set(target libasync_${name})
  add_library(${target} STATIC)
  add_library(libasync::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME async-${name})
  target_include_directories(${target} PUBLIC "${folder}/include")
  target_compile_features(${target} PUBLIC c_std_11)

  if(LIBASYNC_HOSTED)
    set(condition hosted)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  else()
    set(condition bare)
    target_compile_options(${target} PRIVATE -ffreestanding -ffunction-sections -fdata-sections)
  endif()
  if(LIBASYNC_HAS_PREFIX_MAP) # so that a panic names its file from the top of libasync
    target_compile_options(${target} PRIVATE "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
  endif()

  # Each line is PATH or CONDITION:PATH.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/sources.txt")
  file(STRINGS "${folder}/sources.txt" sources)
  list(TRANSFORM sources REPLACE "^${condition}:" "")
  list(FILTER sources EXCLUDE REGEX ":|^$")
  list(TRANSFORM sources PREPEND "${folder}/")
  target_sources(${target} PRIVATE ${sources})
endfunction()

libasync_add_layer(core)
libasync_add_layer(time)
libasync_add_layer(sync)
target_link_libraries(libasync_time PUBLIC libasync_core)
target_link_libraries(libasync_sync PUBLIC libasync_core)
if(ASYNC_NO_PANIC_TEXT)
  target_compile_definitions(libasync_core PUBLIC ASYNC_NO_PANIC_TEXT)
endif()
if(ASYNC_CUSTOM_PORT)
  target_compile_definitions(libasync_core PUBLIC ASYNC_CUSTOM_PORT)
endif()
