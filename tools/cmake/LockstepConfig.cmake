# For find_package(Lockstep), with the output of `lockstep --share` in CMAKE_PREFIX_PATH.
# See docs/ci.md.
if(TARGET Lockstep::lockstep)
  return()
endif()

get_filename_component(_lockstep_share "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
get_filename_component(_lockstep_root "${_lockstep_share}" DIRECTORY)

add_executable(Lockstep::lockstep IMPORTED)
set_target_properties(Lockstep::lockstep PROPERTIES IMPORTED_LOCATION "${_lockstep_root}/lockstep")

add_library(Lockstep::port_header INTERFACE IMPORTED)
target_include_directories(Lockstep::port_header INTERFACE "${_lockstep_share}/include")

# Sets `result` to a target that Lockstep can load, which is `port` itself if that is shared.
function(_lockstep_loadable name port result)
  get_target_property(type "${port}" TYPE)
  if(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
    set(${result} "${port}" PARENT_SCOPE)
    return()
  endif()
  get_target_property(aliased "${port}" ALIASED_TARGET)
  if(aliased)
    set(port "${aliased}")
  endif()
  set_target_properties("${port}" PROPERTIES POSITION_INDEPENDENT_CODE ON)

  # A library needs a source, in a language that the project has enabled.
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}_module.c")
  if(NOT CMAKE_C_COMPILER_LOADED)
    string(APPEND source "c")
  endif()
  file(GENERATE OUTPUT "${source}" CONTENT "typedef int lockstep_unused;\n")
  add_library("${name}_module" MODULE "${source}")
  target_link_libraries("${name}_module" PRIVATE "${port}")
  target_link_options("${name}_module" PRIVATE "LINKER:--undefined=lockstep_get_port")
  set(${result} "${name}_module" PARENT_SCOPE)
endfunction()

# lockstep_port_test(NAME PORT library | TARGET text [ARGS word...])
# Registers `lockstep check` with CTest. The library defines lockstep_get_port; the text is anything
# that --target takes.
function(lockstep_port_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PORT;TARGET" "ARGS")
  if(arg_UNPARSED_ARGUMENTS OR (arg_PORT AND arg_TARGET) OR NOT (arg_PORT OR arg_TARGET))
    message(FATAL_ERROR "usage: lockstep_port_test(NAME PORT library | TARGET text [ARGS word...])")
  endif()
  if(arg_PORT)
    _lockstep_loadable("${name}" "${arg_PORT}" library)
    set(arg_TARGET "port:$<TARGET_FILE:${library}>")
  endif()
  add_test(NAME "${name}" COMMAND Lockstep::lockstep check --target "${arg_TARGET}" ${arg_ARGS})
endfunction()
