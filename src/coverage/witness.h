/* Which edges show that an instruction was run. A compiler counts no edge where others tell as
 * much, so that takes the function's control flow. */
#pragma once

#include "coverage/disassembly.h"

/* Gives each of one function's instructions, by its address, a GArray of such edges in `witnesses`.
 */
void witnesses_find(const MachineInstruction *instructions, size_t count, GHashTable *witnesses);
