/* Crash logs, and gdb's transcripts: any text gets a title that is one printable line. */
#include "harness.h"

#include <signal.h>

#include "target/crash.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) log = harness_text(data, size);
    Outcome outcome = {.end = END_DIED, .signal = SIGSEGV, .output = log, .log = log};
    g_auto(Crash) crash;
    crash_read(&crash, &outcome, NULL);
    if (crash.kind != CRASH_FAULT) return 0;
    crash_read_debugger(&crash, log);
    g_assert(*crash.title && g_utf8_validate(crash.title, -1, NULL));
    g_assert(!strpbrk(crash.title, "\n\r\033"));
    g_autoptr(json_t) details = json_object();
    crash_describe(&crash, details);
    return 0;
}
