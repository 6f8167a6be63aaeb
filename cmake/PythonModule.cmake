# The driver that runs inside CPython. It uses the stable ABI, so one build loads into 3.11 and
# later. It never gets sanitizers, whose runtime a stock interpreter lacks.
pkg_check_modules(PYTHON REQUIRED python3>=3.11)

file(GLOB module_sources CONFIGURE_DEPENDS drivers/python/*.c)
add_library(quarrel_pickle MODULE ${module_sources} src/lang/pickle/opcodes.c)
target_include_directories(quarrel_pickle PRIVATE src)
target_include_directories(quarrel_pickle SYSTEM PRIVATE ${PYTHON_INCLUDE_DIRS})
target_compile_definitions(quarrel_pickle PRIVATE Py_LIMITED_API=0x030B0000 _GNU_SOURCE=1)
target_compile_options(quarrel_pickle PRIVATE ${WARNINGS} -fno-sanitize=all -fno-plt)
target_link_options(quarrel_pickle PRIVATE -fno-sanitize=all)
set_target_properties(quarrel_pickle PROPERTIES
  PREFIX "" SUFFIX .abi3.so C_VISIBILITY_PRESET hidden)
add_asset(drivers/python/quarrel_pickle.abi3.so "${CMAKE_BINARY_DIR}/quarrel_pickle.abi3.so")
