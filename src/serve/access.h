/* Where the server listens, and whom it answers. */
#ifndef GPUWATT_SERVE_ACCESS_H
#define GPUWATT_SERVE_ACCESS_H

#include <stdbool.h>

#include "base/buffer.h"

#define LONGEST_TOKEN 1024

struct listener {
    int fd;
    bool is_loopback;
    char url[96];
};

/* "127.0.0.1:9400", "[::1]:9400", or a port alone for loopback. -EINVAL if it is none of those. */
int listener_open(struct listener *listener, const char *address);

/*
 * Whether a Host header names this machine's loopback, which no other site's page can make it do.
 */
bool names_loopback(const char *host);

int read_token(const char *path, struct buffer *token);
/* It takes as long however much of a wrong guess is right. */
bool is_the_token(const struct buffer *token, const char *guess);

#endif
