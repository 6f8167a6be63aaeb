#include "campaign/weights.h"

#include <jansson.h>

#include "base/file.h"
#include "choice/steering.h"
#include "store/finding.h"

enum { FILE_LIMIT = 64 << 20, DIGITS = 5 };

static const double count_most = 0x1p30;

char *weights_path(const char *folder, const char *language) {
    g_autofree char *name = g_strdup_printf("weights-%s.json", language);
    return g_build_filename(folder, name, NULL);
}

static float count_at(const json_t *row, size_t index) {
    return (float)CLAMP(json_number_value(json_array_get(row, index)), 0, count_most);
}

static Experience read_row(const json_t *row) {
    return (Experience){count_at(row, 0), count_at(row, 1), count_at(row, 2), count_at(row, 3)};
}

GHashTable *weights_load(const char *path) {
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) text = file_read(path, FILE_LIMIT, NULL);
    g_autoptr(json_t) rows = text ? json_loadb(text->str, text->len, 0, NULL) : NULL;
    const char *name;
    json_t *row;
    json_object_foreach(rows, name, row) {
        Experience known = read_row(row);
        g_hash_table_insert(table, g_strdup(name), g_memdup2(&known, sizeof known));
    }
    return table;
}

static void put_row(void *name, void *experience, void *rows) {
    const Experience *known = experience;
    json_object_set_new(
        rows, name,
        json_pack("[ffff]", known->cases, known->spent, known->rewards, known->findings));
}

/* Each dialect has its own menus under the same names, and the one that was used most counts. */
static json_t *latest_rows(const GArray *rules) {
    json_t *rows = json_object();
    for (guint slot = 0; slot < rules->len; slot++) {
        RuleCount *rule = &g_array_index(rules, RuleCount, slot);
        g_autofree char *name = steering_rule_name(rule->menu, rule->row);
        if (rule->known.spent > read_row(json_object_get(rows, name)).spent)
            put_row(name, &rule->known, rows);
    }
    return rows;
}

bool weights_save(const char *path, const GArray *rules, GHashTable *earlier, GError **error) {
    g_autoptr(json_t) rows = json_object(), latest = latest_rows(rules);
    g_hash_table_foreach(earlier, put_row, rows);
    json_object_update(rows, latest);
    g_autofree char *text =
        json_dumps(rows, JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(DIGITS));
    return file_write(path, text, strlen(text), error);
}
