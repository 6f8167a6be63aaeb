/* A finding laid out for a reader: a title, a few facts, and blocks of verbatim text. report.md,
 * `show`, the HTML page and JUnit XML are this one layout in four syntaxes. All of its text is
 * printable, but none of it is safe as markup. */
#pragma once

#include "store/finding.h"

typedef struct {
    char *label, *text;
} Fact;

typedef struct {
    char *heading;
    char *syntax;    /* for highlighting: "js", "sh", "text" */
    char *text;      /* without a final newline */
    bool is_outcome; /* one side's output; neighbours are best seen side by side */
} Block;

typedef struct {
    char *title;
    GArray *facts;  /* Fact */
    GArray *blocks; /* Block */
    size_t lead;    /* how many of them come before the facts; the first is the case */
} Writeup;

/* `case_file` stands for @@ in the commands. */
Writeup *writeup_new(const Finding *finding, const char *case_file);
void writeup_free(Writeup *writeup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Writeup, writeup_free)

void writeup_add_fact(Writeup *writeup, const char *label, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* How often and since when it was met, which matters to its finder but not to a bug tracker. */
void writeup_add_tally(Writeup *writeup, const Finding *finding);

typedef struct {
    void (*append_facts)(GString *page, const GArray *facts);
    void (*append_blocks)(GString *page, const Block *blocks, size_t count);
} WriteupSyntax;

/* Appends all but the title. */
void writeup_render(const Writeup *writeup, const WriteupSyntax *syntax, GString *page);

/* For a terminal or a log. */
char *writeup_text(const Writeup *writeup);

/* An "introduced" or "fixed" mark in words: "Introduced by 1a2b3c4d5e6f Speed up sort (A. Name)".
 * Each further suspect gets a line of its own. */
char *writeup_change(const json_t *mark, bool fixed);

/* What a list says beside the title: "flaky, unfinished", or "". */
char *writeup_status(const Finding *finding);

/* "2024-05-17 09:30", in UTC. */
char *writeup_time(gint64 seconds);
