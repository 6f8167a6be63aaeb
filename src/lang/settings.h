/* How a case is to be run, beyond its text. All zero is the plain way. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    /* With any of these, the case gets a process of its own. */
    bool alone;
    bool module; /* it is run by an implementation's `module_command` */
    GStrv flags; /* for that process; may be NULL */

    bool in_its_folder; /* it looks for files from the folder of its origin */

    /* JavaScript's. */
    bool modern;     /* the ES5 engines sit it out */
    bool taints;     /* it changes built-ins, so no case may follow it in its realm */
    unsigned engine; /* it is for this engine of the panel and its kin, counted from 1; 0 for all */

    /* Pickle's. */
    bool open_classes;    /* a pickler wrote it, so any class that it names has a stand-in */
    const char *encoding; /* not owned; NULL for the default */
    char *buffers;        /* hex strings, each with a comma after it; NULL for none */
} CaseSettings;

void case_settings_copy(CaseSettings *to, const CaseSettings *from);
void case_settings_clear(CaseSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CaseSettings, case_settings_clear)

/* As stores and drivers have them: "alone flag=--no-ggc encoding=utf-8". */
void case_settings_append(const CaseSettings *settings, GString *words);
char *case_settings_to_words(const CaseSettings *settings);

/* The reverse. `words` may be NULL, and those that it does not know are passed over. */
void case_settings_parse(CaseSettings *settings, const char *words);
