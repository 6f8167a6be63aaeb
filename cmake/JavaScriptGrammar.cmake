# tree-sitter's JavaScript grammar, from its makers' npm package. Later versions need a newer
# tree-sitter library than Debian 12 has.
set(grammar_version 0.23.1)
set(grammar_sha256 90e80b25a67517a4daf6ad751557bee21efbda7b7a5a554897933245d1734398)
set(QUARREL_GRAMMAR_ARCHIVE "${CMAKE_BINARY_DIR}/tree-sitter-javascript-${grammar_version}.tgz"
  CACHE FILEPATH "The grammar's npm archive; give one to build offline")

set(grammar "${CMAKE_BINARY_DIR}/grammar/package/src")
if(NOT EXISTS "${grammar}/parser.c")
  if(NOT EXISTS "${QUARREL_GRAMMAR_ARCHIVE}")
    find_program(NPM npm REQUIRED)
    execute_process(COMMAND "${NPM}" pack --silent tree-sitter-javascript@${grammar_version}
      WORKING_DIRECTORY "${CMAKE_BINARY_DIR}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  endif()
  file(SHA256 "${QUARREL_GRAMMAR_ARCHIVE}" actual)
  if(NOT actual STREQUAL grammar_sha256)
    message(FATAL_ERROR "${QUARREL_GRAMMAR_ARCHIVE} has the wrong checksum; delete it and retry")
  endif()
  file(ARCHIVE_EXTRACT INPUT "${QUARREL_GRAMMAR_ARCHIVE}" DESTINATION "${CMAKE_BINARY_DIR}/grammar"
    PATTERNS package/src package/LICENSE)
endif()

add_library(javascript_grammar STATIC "${grammar}/parser.c" "${grammar}/scanner.c")
target_include_directories(javascript_grammar PRIVATE "${grammar}")
