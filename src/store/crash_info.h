/* A finding as FuzzManager sees it: what signatures are matched against. */
#pragma once

#include "store/finding.h"

/* Every field is owned. */
typedef struct {
    GStrv output, log, report, test; /* lines */
    GStrv stack;
    char *address, *instruction; /* NULL if unknown */
    char *product, *platform, *os;
    GStrv server_stack; /* as a server reads them; either may be NULL */
    char *server_address;
} CrashInfo;

void crash_info_init(CrashInfo *info, const Finding *finding);
void crash_info_clear(CrashInfo *info);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CrashInfo, crash_info_clear)
