/* FuzzManager's crash signatures: JSON files of symptoms, all of which must match. */
#pragma once

#include "base/error.h"
#include "store/crash_info.h"

typedef struct Signature Signature;

Signature *signature_parse(const char *text, GError **error);
void signature_free(Signature *signature);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signature, signature_free)

bool signature_matches(const Signature *signature, const CrashInfo *info);
