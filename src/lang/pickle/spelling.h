/* Tries one odd spelling on every opcode that takes such an argument. */
#pragma once

#include "lang/pickle/anomaly.h"
#include "lang/pickle/experiment.h"

/* The opcodes at which the spelling alone makes the pair differ in its own way, as "INT, LONG".
 * NULL unless `opcode` is one of them. */
char *spelling_opcodes(const ReaderPair *pair, const Opcode *opcode, Anomaly spelling);
