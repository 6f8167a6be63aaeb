/* A shell's own functions, called by what their help and their errors say of their arguments. This
 * reaches those that no rule knows, and gives the others arguments that no rule would. */
#pragma once

#include "lang/js/gen/dialect.h"

Native js_shell_call;

/* For `doctor`. */
void js_describe_shell_functions(const JsDialect *dialect, GString *text);
