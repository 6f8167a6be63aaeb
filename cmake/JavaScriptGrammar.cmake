# tree-sitter and its JavaScript grammar, from their makers' npm packages. Debian 12's library
# (0.20.7) corrupts the heap on a large file with a syntax error, which a reducer often meets.

# Unpacks `name` into build/`folder`/package. To build offline, set `setting` to its archive.
function(unpack_npm name version sha256 setting folder)
  set(${setting} "${CMAKE_BINARY_DIR}/${name}-${version}.tgz"
    CACHE FILEPATH "The npm archive of ${name} ${version}; give one to build offline")
  set(archive "${${setting}}")
  if(EXISTS "${CMAKE_BINARY_DIR}/${folder}/package/LICENSE")
    return()
  endif()
  if(NOT EXISTS "${archive}")
    find_program(NPM npm REQUIRED)
    execute_process(COMMAND "${NPM}" pack --loglevel=error ${name}@${version}
      WORKING_DIRECTORY "${CMAKE_BINARY_DIR}" OUTPUT_QUIET RESULT_VARIABLE failure)
    if(failure)
      message(FATAL_ERROR "npm could not fetch ${name}; to build offline, put it at ${archive}")
    endif()
  endif()
  file(SHA256 "${archive}" actual)
  if(NOT actual STREQUAL sha256)
    message(FATAL_ERROR "${archive} has the wrong checksum; delete it and retry")
  endif()
  # In the C locale, file(ARCHIVE_EXTRACT) cannot open a path with a non-ASCII letter.
  file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/${folder}")
  execute_process(COMMAND tar -xz --no-same-owner package/LICENSE ${ARGN} INPUT_FILE "${archive}"
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}/${folder}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

unpack_npm(tree-sitter 0.25.0 016448ee8e2c23aed7e1155c118cd66cd026e6436f7394b3f3606d30bf9aaa4a
  QUARREL_PARSER_ARCHIVE parser package/vendor)
unpack_npm(tree-sitter-javascript 0.23.1
  90e80b25a67517a4daf6ad751557bee21efbda7b7a5a554897933245d1734398
  QUARREL_GRAMMAR_ARCHIVE grammar package/src)

set(parser "${CMAKE_BINARY_DIR}/parser/package/vendor/tree-sitter/lib")
set(grammar "${CMAKE_BINARY_DIR}/grammar/package/src")
add_library(javascript_grammar STATIC
  "${parser}/src/lib.c" "${grammar}/parser.c" "${grammar}/scanner.c")
target_include_directories(javascript_grammar SYSTEM PUBLIC "${parser}/include")
target_include_directories(javascript_grammar PRIVATE "${parser}/src" "${grammar}")
target_compile_definitions(javascript_grammar PRIVATE NDEBUG)
