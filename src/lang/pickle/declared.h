/* What an adapter declares in its first reply, before its role. */
#pragma once

#include "lang/pickle/settings.h"

/* The rest of the first line that opens with `word`; NULL if there is none. */
char *declared_text(const GString *reply, const char *word);

/* Notes the opcodes and protocols that the adapter does not take. */
bool declared_restrict(const GString *reply, const char *adapter, Settings *settings,
                       GError **error);
