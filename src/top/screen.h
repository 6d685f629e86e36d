/* The terminal, and drawing on it. Whatever lies outside the screen is left out. */
#ifndef GPUWATT_TOP_SCREEN_H
#define GPUWATT_TOP_SCREEN_H

#include <stdbool.h>

enum ink {
    INK_PLAIN,
    INK_FAINT,
    INK_STRONG,
    INK_TITLE,
    INK_LOAD,
    INK_MEMORY,
    INK_POWER,
    INK_ALERT,
    INK_CHOSEN,
    INK_COUNT,
};

struct area {
    int top;
    int left;
    int height;
    int width;
};

/* From here on, the terminal is put back however the program ends, short of SIGKILL. */
int screen_open(void);
void screen_close(void);

/* These fill the first line of the area. Any text is made safe, and cut to fit. */
void draw_text(struct area area, enum ink ink, const char *text);
void draw_text_right(struct area area, enum ink ink, const char *text);
/* `share` is from 0 to 1, or NaN for no bar. */
void draw_bar(struct area area, enum ink ink, double share, const char *text);
/* A column of a graph, as high as the area at a `share` of 1. NaN leaves a gap. */
void draw_column(struct area area, enum ink ink, double share);

/* A column of a table. */
struct lane {
    const char *title;
    int least; /* columns of the screen */
    int most;
    int urgency; /* where not all fit, those with the least go */
    bool is_right;
    int from_width; /* on a narrower line, the others need its room */
};

/* Shares out a line among the lanes. One that is left out gets a width of 0. */
void lay_out(const struct lane *lanes, int count, struct area line, struct area *cells);
void draw_cell(const struct lane *lane, struct area cell, enum ink ink, const char *text);
/* The first row to show, so that `chosen` is among `room` of them. It moves as little as it can. */
int scrolled_to(int first, int chosen, int count, int room);

#endif
