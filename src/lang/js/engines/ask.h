/* Questions put to an engine, each in a new process, on the implementation's own channel. */
#pragma once

#include "lang/js/engines/engine.h"

/* The answer is computed, so that a program that merely echoes the script does not give it. */
#define JS_QUESTION "\"quarrel \" + 6 * 7"
#define JS_ANSWER "quarrel 42"

/* A script, and what it must print. */
typedef struct {
    const char *script, *answer;
} Exam;

extern const Exam js_simple_exam;

/* Limits with time enough for a slow start. */
Limits js_ask_limits(const Limits *limits);

/* False only if it could not be run. */
bool js_ask_outcome(const Engine *engine, Implementation *implementation, const Limits *limits,
                    const char *script, Outcome *outcome, GError **error);

/* What the script prints; NULL unless it runs to its end. */
char *js_ask(const Engine *engine, Implementation *implementation, const Limits *limits,
             const char *script, GError **error);

/* Whether it passes. A wrong answer sets no error. */
bool js_ask_exam(const Engine *engine, Implementation *implementation, const Limits *limits,
                 Exam exam, GError **error);

/* Why it does not pass, as in "it exited with status 2"; NULL if it does. */
char *js_ask_failure(const Engine *engine, Implementation *implementation, const Limits *limits,
                     Exam exam);

/* Those of `flags` with which the engine still passes. */
GStrv js_ask_flags(const Engine *engine, const Limits *limits, char *const *flags, Exam exam);
