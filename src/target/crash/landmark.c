#include "target/crash/landmark.h"

#include <elf.h>
#include <string.h>

/* The start of .eh_frame_hdr. Entries follow, sorted by address. */
typedef struct {
    guint8 version_and_encodings[4];
    gint32 frames;
    guint32 count;
} IndexHeader;

/* Both are relative to the header. */
typedef struct {
    gint32 function, description;
} IndexEntry;

/* The one layout that linkers write: version 1, and 32-bit fields throughout. */
static const guint8 usual_encodings[] = {0x01, 0x1b, 0x03, 0x3b};
enum { SIZE_IN_DESCRIPTION = 12 };

static bool read_at(GMappedFile *file, guint64 position, void *value, size_t size) {
    size_t length = g_mapped_file_get_length(file);
    if (position > length || size > length - position) return false;
    memcpy(value, g_mapped_file_get_contents(file) + position, size);
    return true;
}

static bool find_index(GMappedFile *file, Elf64_Phdr *index) {
    Elf64_Ehdr elf;
    if (!read_at(file, 0, &elf, sizeof elf) || memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 ||
        elf.e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    for (unsigned i = 0; i < elf.e_phnum; i++)
        if (read_at(file, elf.e_phoff + i * sizeof *index, index, sizeof *index) &&
            index->p_type == PT_GNU_EH_FRAME)
            return true;
    return false;
}

static bool read_function(GMappedFile *file, const Elf64_Phdr *index, guint32 number,
                          guint64 *start, guint32 *size) {
    IndexEntry entry;
    guint64 position = index->p_offset + sizeof(IndexHeader) + number * sizeof entry;
    if (!read_at(file, position, &entry, sizeof entry)) return false;
    *start = index->p_vaddr + entry.function;
    return read_at(file, index->p_offset + entry.description + SIZE_IN_DESCRIPTION, size,
                   sizeof *size);
}

bool landmark_find(const char *path, guint64 address, Landmark *landmark) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    Elf64_Phdr index;
    IndexHeader header;
    if (!file || !find_index(file, &index) ||
        !read_at(file, index.p_offset, &header, sizeof header) ||
        memcmp(header.version_and_encodings, usual_encodings, sizeof usual_encodings) != 0)
        return false;

    guint64 start;
    guint32 size, number = 0;
    for (;; number++) {
        if (number == header.count || !read_function(file, &index, number, &start, &size) ||
            start > address)
            return false;
        if (address - start < size) break;
    }
    *landmark = (Landmark){.size = size, .offset = address - start};
    while (number-- > 0 && read_function(file, &index, number, &start, &size))
        landmark->ordinal += size == landmark->size;
    return true;
}
