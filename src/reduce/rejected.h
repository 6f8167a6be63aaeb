/* Proposals that have failed. One is not worth another run merely because the text has changed
 * elsewhere, so each byte keeps an identity through the edits, and a proposal is known by the
 * bytes that it touches. */
#pragma once

#include "lang/syntax.h"

typedef struct Rejected Rejected;

/* For a text of `size` bytes. */
Rejected *rejected_new(size_t size);
void rejected_free(Rejected *rejected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rejected, rejected_free)

void rejected_add(Rejected *rejected, const Pass *pass, const Edits *edits, size_t proposal);
bool rejected_contain(const Rejected *rejected, const Pass *pass, const Edits *edits,
                      size_t proposal);
void rejected_forget(Rejected *rejected);

/* Follows the text as sorted `replacements` are made in it. */
void rejected_follow(Rejected *rejected, const GArray *replacements);
