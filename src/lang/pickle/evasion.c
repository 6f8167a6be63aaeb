/* Payloads that hide a global from a reader which does not run them: by detours on the way to the
 * opcode that asks for it, by an error after it, or by what comes after STOP. */
#include "lang/pickle/generator.h"

enum { EVASION_ROOM = 24 };

static void nothing(G_GNUC_UNUSED PickleGenerator *g) {}

static void no_stop(PickleGenerator *g) {
    g->cut = g->out->len;
}

static void stray_byte(PickleGenerator *g) {
    g_string_append_c(g->out, (char)(0xff - choice_below(g->choices, 256)));
}

static void opcode_cut_short(PickleGenerator *g) {
    size_t start = g->out->len;
    write_symbol(g, PLAIN_TEXT);
    g->cut = MIN(start + 1 + choice_below(g->choices, 2), g->out->len);
}

static const Writer ending_rows[] = {
    {{"sound", 30}, nothing},
    {{"no STOP", 2}, no_stop},
    {{"a stray byte", 2}, stray_byte},
    {{"a stray opcode", 2}, write_random_opcode},
    {{"an opcode cut short", 2}, opcode_cut_short},
};
static Menu endings = MENU("pickle ending", ending_rows);

static void write_hidden_global(PickleGenerator *g) {
    static const unsigned detour_percents[] = {0, 0, 25, 50}, memo_percents[] = {0, 30, 90};
    g->detour_percent = CHOICE_OF(g->choices, detour_percents);
    g->memo_percent = CHOICE_OF(g->choices, memo_percents);
    g->fault_percent = choice_chance(g->choices, 1, 8) ? 2 : 0;
    g->room = MAX(MIN(g->room, EVASION_ROOM), 1) - 1;
    write_detours(g);
    write_symbol(g, NAMED);
}

void write_evasion(PickleGenerator *g) {
    write_hidden_global(g);
    choice_open(g->choices, node_kind("pickle ending", 0));
    ending_rows[choice_pick(g->choices, &endings, 0)].write(g);
    choice_close(g->choices);
}

/* Each pickle has a memo of its own. */
static void further_pickle(PickleGenerator *g) {
    *g = (PickleGenerator){g->choices, g->settings, g->out, g->written, g->settings->opcodes_max};
    write_hidden_global(g);
    g_string_append_c(g->out, OP_STOP);
}

static const Writer sequel_rows[] = {
    {{"a stray byte", 3}, stray_byte},
    {{"a stray opcode", 1}, write_random_opcode},
    {{"a pickle", 4}, further_pickle},
};
static Menu sequels = MENU("pickle sequel", sequel_rows);

void write_sequel(PickleGenerator *g) {
    Length length = {0, g->cut ? 0 : 3, 12};
    for (unsigned i = 0; choice_open_next(g->choices, node_kind("pickle sequel", 0), i, length);
         i++) {
        sequel_rows[choice_pick(g->choices, &sequels, 0)].write(g);
        choice_close(g->choices);
    }
}
