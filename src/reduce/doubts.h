/* Proposals that have failed. One is not worth another run merely because the text has changed
 * elsewhere, so each byte keeps an identity through the edits, and a proposal is known by the
 * bytes that it touches. */
#pragma once

#include "lang/syntax.h"

typedef struct Doubts Doubts;

/* For a text of `size` bytes. */
Doubts *doubts_new(size_t size);
void doubts_free(Doubts *doubts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Doubts, doubts_free)

void doubts_add(Doubts *doubts, const Pass *pass, const Edits *edits, size_t proposal);
bool doubts_contain(const Doubts *doubts, const Pass *pass, const Edits *edits, size_t proposal);
void doubts_forget(Doubts *doubts);

/* Follows the text as sorted `replacements` are made in it. */
void doubts_follow(Doubts *doubts, const GArray *replacements);
