/* Charts in SVG. They use attributes alone, which every converter understands. */
#ifndef GPUWATT_RENDER_PLOT_H
#define GPUWATT_RENDER_PLOT_H

#include "base/buffer.h"
#include "render/units.h"

#define PLOT_CHARACTER_WIDTH 6.6 /* on average, in the font of labels */

struct axis {
    double low;
    double high;
    bool is_logarithmic;
    const char *title; /* NULL for none */
};

/* A rectangle of the picture, in pixels, and the values at its edges. */
struct plot {
    struct buffer *out;
    double left;
    double top;
    double width;
    double height;
    struct axis x;
    struct axis y;
};

/* On its own it is dark on white. Within a page it takes the page's colour. */
void picture_begin(struct buffer *out, int width, int height, const char *title, bool stands_alone);
void picture_end(struct buffer *out);

/* `attributes` are written as they are, and `text` as text. */
void put_label(struct buffer *out, double x, double y, const char *attributes, const char *text);
void put_line(struct buffer *out, double x1, double y1, double x2, double y2,
              const char *attributes);
/* Colours that stand out on both white and black, in turn. */
const char *colour_of(size_t index);

double plot_x(const struct plot *plot, double value);
double plot_y(const struct plot *plot, double value);
/* The grid, the ticks' values and the titles. */
void put_axes(const struct plot *plot);
/* The first tick of a linear axis from 0 that is not below `highest`. */
double round_top(double highest);
/* 1, 10, 100 or 0.1: the highest that is not above a positive value. */
double decade_below(double value);

#endif
