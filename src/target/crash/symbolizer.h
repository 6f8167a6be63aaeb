/* Sets up data/crash/llvm-symbolizer, which saves sanitizers from naming an address twice. */
#pragma once

/* The settings that make sanitizers use it, NULL-terminated. Empty if there is no real symbolizer
 * on PATH, or if the user chose one. */
char *const *symbolizer_environment(void);

/* The folder of its answers, which targets must be able to write; NULL if it is not in use. */
const char *symbolizer_cache(void);
