#include "kernels/catalog/loader.h"

#include <string.h>

#include "base/error.h"
#include "base/macros.h"
#include "base/parse.h"
#include "base/xalloc.h"
#include "kernels/catalog/statements.h"
#include "kernels/catalog/validation.h"
#include "kernels/chips/chip.h"
#include "kernels/input/input_file.h"

#define USERS_TABLE "99.1"
#define UNKNOWN_CHIP "other" /* names the section for chips that no file describes */

/* The files of catalog/, which the build compiles in, sorted by path. Ends with a NULL name. */
extern const struct named_text builtin_catalogs[];

struct catalog_texts {
    struct named_text *items;
    size_t count;
    size_t builtin_count;
};

static bool is_in_a_table(const struct catalog *catalog, const char *name)
{
    for (const struct table *table = catalog->tables;
         table < ARRAY_END(catalog->tables, catalog->table_count); table++) {
        for (size_t i = 0; i < table->entries.count; i++) {
            if (strcmp(table->entries.items[i].name, name) == 0)
                return true;
        }
    }
    return false;
}

/* Lists the user's terms that are in no table, which would otherwise never be shown. */
static void add_users_table(struct catalog *catalog)
{
    struct table table = {.id = USERS_TABLE, .title = "Your metrics", .style = STYLE_RANGES};

    for (const struct term *term = catalog->terms;
         term < ARRAY_END(catalog->terms, catalog->term_count); term++) {
        if (term->is_user_defined && !is_in_a_table(catalog, term->name))
            *PUSH(table.entries.items, table.entries.count) =
                (struct table_entry){.label = term->name, .name = term->name};
    }
    *PUSH(catalog->allocations, catalog->allocation_count) = table.entries.items;
    if (table.entries.count > 0)
        *PUSH(catalog->tables, catalog->table_count) = table;
}

static int read_user_file(struct catalog *catalog, const char *path, struct named_text *text)
{
    struct buffer content = {0};
    int result = pipe_copy_start(path);

    if (result == 0)
        result = read_input_text(path, LARGEST_CATALOG, &content);
    *text = (struct named_text){catalog_copy(catalog, path, strlen(path)),
                                catalog_copy(catalog, buffer_text(&content), content.length)};
    buffer_free(&content);
    return result;
}

/*
 * Adds to `lineage` the chips that the chip table says its members are like. Returns whether it
 * added any.
 */
static bool extend_lineage_from_table(struct strings *lineage)
{
    size_t count = lineage->count;

    for (const struct chip *chip = chip_table; chip->arch; chip++) {
        if (chip->like && strings_contain(lineage, chip->arch))
            strings_add_once(lineage, "%s", chip->like);
    }
    return lineage->count > count;
}

/*
 * Lists `arch` and, transitively, every chip that the chip table or a user's file says it is like.
 */
static void find_lineage(struct catalog *catalog, const char *arch, const struct named_text *texts,
                         size_t count, struct strings *lineage)
{
    const struct chip *chip = chip_matching(arch);

    strings_add(lineage, "%s", arch);
    if (chip->like)
        strings_add_once(lineage, "%s", chip->like);
    for (bool has_grown = true; has_grown;) {
        has_grown = extend_lineage_from_table(lineage);
        for (size_t i = 0; i < count; i++)
            has_grown |= extend_lineage(catalog, texts[i], lineage);
    }
}

static void add_table_chips(struct catalog *catalog, enum chip_vendor vendor)
{
    for (const struct chip *chip = chip_table; chip->arch; chip++) {
        if (chip->vendor == vendor && !chip_is_fallback(chip))
            strings_add(&catalog->chips, "%s", chip->arch);
    }
}

/* Lists the built-in files of one folder, and then the user's. */
static int list_texts(struct catalog *catalog, const char *folder, const struct strings *user_files,
                      struct catalog_texts *texts)
{
    int result = 0;

    for (const struct named_text *builtin = builtin_catalogs; builtin->name; builtin++) {
        if (starts_with(builtin->name, folder))
            *PUSH(texts->items, texts->count) = *builtin;
    }
    texts->builtin_count = texts->count;
    for (size_t i = 0; result == 0 && i < user_files->count; i++)
        result = read_user_file(catalog, user_files->items[i], PUSH(texts->items, texts->count));
    return result;
}

static int apply_texts(struct catalog *catalog, const struct catalog_texts *texts,
                       const struct strings *lineage)
{
    int result = 0;

    for (size_t i = 0; result == 0 && i < texts->count; i++)
        result = apply_statements(catalog, texts->items[i], lineage, i >= texts->builtin_count);
    for (size_t i = 1; result == 0 && i < lineage->count; i++) {
        if (!strings_contain(&catalog->chips, lineage->items[i]))
            result = fail(EINVAL, "a catalogue says that %s is like %s, which none defines",
                          lineage->items[0], lineage->items[i]);
    }
    return result == 0 ? check_catalog(catalog) : result;
}

int catalog_load(struct catalog *catalog, const char *arch, const struct strings *user_files)
{
    static const char *const folders[] = {
        [CHIP_AMD] = "catalog/amd/", [CHIP_NVIDIA] = "catalog/nvidia/"};
    const struct chip *chip = chip_matching(arch);
    struct catalog_texts texts = {0};
    struct strings lineage = {0};
    int result = list_texts(catalog, folders[chip->vendor], user_files, &texts);

    add_table_chips(catalog, chip->vendor);
    if (result == 0)
        find_lineage(catalog, arch, texts.items + texts.builtin_count,
                     texts.count - texts.builtin_count, &lineage);
    catalog->knows_chip = chip->like || strings_contain(&catalog->chips, arch);
    if (!catalog->knows_chip)
        strings_add(&lineage, UNKNOWN_CHIP);
    if (result == 0)
        result = apply_texts(catalog, &texts, &lineage);
    if (result == 0)
        add_users_table(catalog);
    strings_free(&lineage);
    free(texts.items);
    return result;
}

int catalog_load_for_timelines(struct catalog *catalog, const struct strings *user_files)
{
    struct catalog_texts texts = {0};
    struct strings lineage = {0};
    int result = list_texts(catalog, "catalog/timeline/", user_files, &texts);

    strings_add(&lineage, TIMELINE_SECTION);
    if (result == 0)
        result = apply_texts(catalog, &texts, &lineage);
    strings_free(&lineage);
    free(texts.items);
    return result;
}
