#include "base/interner.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/hash.h"

struct interner_slot {
    uint32_t hash; /* spares comparing other strings, and hashing again when the table grows */
    int number;    /* the string's number plus 1; 0 marks a free slot */
};

static uint32_t hash_of(const char *text, size_t length)
{
    uint64_t hash = length;

    for (size_t i = 0; i < length; i += sizeof(hash)) {
        uint64_t word = 0;

        /* The last word of a long text overlaps the one before, so that it too is one load. */
        if (length >= sizeof(word))
            memcpy(&word, text + MIN(i, length - sizeof(word)), sizeof(word));
        for (size_t byte = 0; length < sizeof(word) && byte < length; byte++)
            word = word << 8 | (unsigned char)text[byte];
        hash = (hash ^ word) * ODD_MULTIPLIER;
        hash ^= hash >> 32;
    }
    return (uint32_t)hash;
}

/* The slot that holds the text, or the empty one where it belongs. */
static struct interner_slot *slot_for(const struct interner *interner, uint32_t hash,
                                      const char *text, size_t length)
{
    for (size_t i = hash;; i++) {
        struct interner_slot *slot = &interner->slots[i & (interner->slot_count - 1)];

        if (!slot->number)
            return slot;
        if (slot->hash != hash)
            continue;

        const char *name = interner->names.items[slot->number - 1];

        if (strnlen(name, length + 1) == length && memcmp(name, text, length) == 0)
            return slot;
    }
}

static bool grow(struct interner *interner)
{
    size_t count = MAX(4 * interner->slot_count, 64);
    struct interner_slot *slots = alloc_zeroed(count, sizeof(*slots));

    if (!slots)
        return false;
    for (size_t i = 0; i < interner->slot_count; i++) {
        size_t place = interner->slots[i].hash & (count - 1);

        if (!interner->slots[i].number)
            continue;
        while (slots[place].number)
            place = (place + 1) & (count - 1);
        slots[place] = interner->slots[i];
    }
    free(interner->slots);
    interner->slots = slots;
    interner->slot_count = count;
    return true;
}

static bool add_name(struct strings *names, const char *text, size_t length)
{
    char *copy = alloc_resize(NULL, length + 1, 1);
    char **item = copy ? ARRAY_PUSH(names->items, names->count) : NULL;

    if (!item) {
        free(copy);
        return false;
    }
    copy[length] = '\0';
    *item = memcpy(copy, text, length);
    return true;
}

int intern(struct interner *interner, const char *text, size_t length)
{
    if (2 * interner->names.count >= interner->slot_count && !grow(interner))
        return NOT_FOUND;

    uint32_t hash = hash_of(text, length);
    struct interner_slot *slot = slot_for(interner, hash, text, length);

    if (!slot->number && add_name(&interner->names, text, length))
        *slot = (struct interner_slot){hash, (int)interner->names.count};
    return slot->number - 1;
}

int interner_find(const struct interner *interner, const char *text)
{
    size_t length = strlen(text);

    if (interner->slot_count == 0)
        return NOT_FOUND;
    return slot_for(interner, hash_of(text, length), text, length)->number - 1;
}

void interner_free(struct interner *interner)
{
    strings_free(&interner->names);
    free(interner->slots);
    *interner = (struct interner){0};
}
