cmake_minimum_required(VERSION 3.25)
project(quarrel VERSION 0.6.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
option(QUARREL_SANITIZE "Build with ASan and UBSan" OFF)
option(QUARREL_TESTS "Build the tests" OFF)
option(QUARREL_WERROR "Treat warnings as errors" OFF)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  glib-2.0>=2.74 sqlite3 jansson libseccomp libxxhash libzip libarchive zlib)
pkg_check_modules(CURL REQUIRED libcurl>=7.85) # only its headers; see src/base/http.c

# Tables leave their trailing fields out on purpose.
set(WARNINGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wno-missing-field-initializers
  $<$<BOOL:${QUARREL_WERROR}>:-Werror>)
set(SANITIZERS "$<$<BOOL:${QUARREL_SANITIZE}>:-fsanitize=address,undefined;-fno-sanitize-recover=all>")

include(cmake/Assets.cmake)
include(cmake/JavaScriptGrammar.cmake)
include(cmake/PythonModule.cmake)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER SOURCES EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(core STATIC ${SOURCES})
target_include_directories(core PUBLIC src PRIVATE ${CURL_INCLUDE_DIRS})
target_compile_definitions(core PUBLIC _GNU_SOURCE QUARREL_VERSION="${PROJECT_VERSION}")
target_compile_options(core PUBLIC ${WARNINGS} "${SANITIZERS}")
target_link_options(core PUBLIC "${SANITIZERS}")
target_link_libraries(core PUBLIC PkgConfig::LIBRARIES javascript_grammar m)
embed_assets(core)
add_dependencies(core quarrel_pickle)

file(GLOB COMMANDS CONFIGURE_DEPENDS src/cli/*.c)
add_executable(quarrel ${COMMANDS})
target_link_libraries(quarrel PRIVATE core)

include(cmake/Package.cmake)
if(QUARREL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
