/* PickleFuzzer's settings and our own, from options or else from the environment. */
#pragma once

#include "base/error.h"

typedef struct {
    unsigned opcodes_min, opcodes_max; /* in a payload, STOP aside */
    unsigned buffer_length;
    unsigned digits_max, data_max;
    unsigned workers; /* 0 unless given */
    bool put_hard_cap, debug;
    bool by_design;       /* report what pickletools cannot know, too */
    const char *encoding; /* NULL unless given */
    const char *buffers;  /* hex strings with commas between them; NULL unless given */
    bool all_readers;     /* with an adapter, report Python's own differences too */

    /* From the adapters on the panel. */
    bool adapters_only, has_scanner;
    bool lacks_opcode[256], lacks_protocol[256];
} Settings;

enum { PUT_HARD_CAP = 1 << 16 };

extern const GOptionEntry settings_options[];

bool settings_load(Settings *settings, GError **error);
void settings_print(const Settings *settings, GString *text);
