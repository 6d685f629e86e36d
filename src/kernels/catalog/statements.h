/* The statements of a catalogue file. */
#ifndef GPUWATT_KERNELS_CATALOG_STATEMENTS_H
#define GPUWATT_KERNELS_CATALOG_STATEMENTS_H

#include "kernels/catalog/catalog.h"

/* Adds to `lineage` the chips that those in it are like. Returns whether it added any. */
bool extend_lineage(struct catalog *catalog, struct named_text text, struct strings *lineage);

/* Applies what is for every chip, or for one in `lineage`. All of it must be well formed. */
int apply_statements(struct catalog *catalog, struct named_text text, const struct strings *lineage,
                     bool is_users);

#endif
