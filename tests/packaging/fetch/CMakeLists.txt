# A host's project that fetches the archive at ARCHIVE, and links each layer by its own target alone.
cmake_minimum_required(VERSION 3.24)
project(fetch C)

function(describe_project result)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  get_directory_property(includes INCLUDE_DIRECTORIES)
  set(${result} "${options} ${definitions} ${includes} ${CMAKE_C_FLAGS} ${CMAKE_C_STANDARD} \
    ${CMAKE_BUILD_TYPE} ${CMAKE_PROJECT_VERSION} ${CMAKE_TRY_COMPILE_TARGET_TYPE}" PARENT_SCOPE)
endfunction()

include(FetchContent)
FetchContent_Declare(libasync URL "${ARCHIVE}")
describe_project(before)
FetchContent_MakeAvailable(libasync)
describe_project(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "libasync changed the project's settings from '${before}' to '${after}'")
endif()

foreach(layer core time sync)
  add_executable(${layer} ../programs/libasync-${layer}.c)
  target_link_libraries(${layer} PRIVATE libasync::${layer})
endforeach()
add_executable(mixed mixed.c)
target_link_libraries(mixed PRIVATE libasync::core)
