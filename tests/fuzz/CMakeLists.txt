# Each file is a libFuzzer harness. Other builds only compile them, so that they keep up.
option(QUARREL_FUZZ "Link the libFuzzer harnesses; needs clang" OFF)
file(GLOB harnesses CONFIGURE_DEPENDS *.c)

if(NOT QUARREL_FUZZ)
  add_library(harnesses OBJECT ${harnesses})
  target_link_libraries(harnesses PRIVATE core)
  return()
endif()

target_compile_options(core PUBLIC -fsanitize=fuzzer-no-link)
foreach(harness IN LISTS harnesses)
  cmake_path(GET harness STEM name)
  add_executable(fuzz_${name} "${harness}")
  target_link_libraries(fuzz_${name} PRIVATE core -fsanitize=fuzzer)
endforeach()
