/* A finding.json, perhaps from another machine: what is accepted can be reported and submitted. */
#include "harness.h"

#include "report/fuzzmanager.h"
#include "report/markdown.h"
#include "store/crash_info.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(json_t) object = json_loadb((const char *)data, size, 0, NULL);
    g_autoptr(Finding) finding = object ? finding_from_json(object) : NULL;
    if (!finding) return 0;
    finding->reduced = g_bytes_new(data, size);
    finding->original = g_bytes_ref(finding->reduced);
    g_free(report_markdown(finding));
    json_decref(fuzzmanager_form(&(FuzzManager){.client = "a", .tool = "b"}, finding, "c"));
    g_auto(CrashInfo) info;
    crash_info_init(&info, finding);
    return 0;
}
