/* The processes that have a DRM device open, as far as this user may see them. */
#ifndef GPUWATT_SOURCES_DRM_CLIENTS_H
#define GPUWATT_SOURCES_DRM_CLIENTS_H

#include "model/source.h"

/* One walk over /proc serves all of a source's cards. Zeroed, it is ready. */
struct drm_clients {
    struct seen_client *seen;
    size_t count;
    uint64_t pass;
    int64_t time_ns;
    gpuwatt_state state;
};

gpuwatt_state drm_list_processes(struct drm_clients *clients, struct source *source,
                                 const struct gpuwatt_device *card, struct process_list *list);
void drm_clients_free(struct drm_clients *clients);

#endif
