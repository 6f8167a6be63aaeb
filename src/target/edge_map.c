#include "target/edge_map.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "target/warden.h"

enum { MAP_SIZE = 2 << 20 };

typedef struct Bitmap {
    uint32_t edge_count;
    uint8_t bits[];
} Bitmap;

static Bitmap *create_bitmap(const char *name) {
    int file = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (file < 0) return NULL;
    void *bitmap = ftruncate(file, MAP_SIZE) < 0
                       ? MAP_FAILED
                       : mmap(NULL, MAP_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return bitmap == MAP_FAILED ? NULL : bitmap;
}

bool edge_map_open(EdgeMap *map, GError **error) {
    g_autofree char *name = warden_shared_memory_name(error);
    if (!name) return false;
    *map = (EdgeMap){g_strconcat("SHM_ID=", name, NULL), g_build_filename("/dev/shm", name, NULL),
                     create_bitmap(name)};
    return map->bitmap || error_set(error, "cannot make a coverage map: %s", g_strerror(errno));
}

void edge_map_unlink(const EdgeMap *map) {
    if (map->path) unlink(map->path);
}

void edge_map_close(EdgeMap *map) {
    edge_map_unlink(map);
    if (map->bitmap) munmap(map->bitmap, MAP_SIZE);
    g_free(map->setting);
    g_free(map->path);
    *map = (EdgeMap){0};
}

/* Edges are numbered from 1, and the last word of the map is read whole. */
guint32 edge_map_size(const EdgeMap *map) {
    return MIN(map->bitmap->edge_count, (MAP_SIZE - 16) * 8);
}

void edge_map_take(EdgeMap *map, GArray *edges) {
    uint8_t *bits = map->bitmap->bits;
    size_t size = (edge_map_size(map) / 64 + 1) * sizeof(uint64_t), reached = 0;
    uint64_t word;
    for (size_t at = 0; at < size; at += sizeof word) {
        memcpy(&word, bits + at, sizeof word);
        if (!word) continue;
        memset(bits + at, 0, sizeof word);
        if (edges->len < reached + 64) g_array_set_size(edges, 2 * reached + 64);
        for (word = GUINT64_FROM_LE(word); word; word &= word - 1)
            g_array_index(edges, uint32_t, reached++) = at * 8 + __builtin_ctzll(word);
    }
    g_array_set_size(edges, reached);
}

void edge_map_drop_notices(GString *output) {
    static const char *const notices[] = {"[COV] no shared memory bitmap available",
                                          "[COV] edge counters initialized"};
    for (size_t i = 0; i < G_N_ELEMENTS(notices); i++) {
        const char *line = memmem(output->str, output->len, notices[i], strlen(notices[i]));
        if (!line) continue;
        size_t length = strcspn(line, "\n");
        g_string_erase(output, line - output->str, (gssize)(length + (line[length] != '\0')));
    }
}
