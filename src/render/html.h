/* Pages that are one file, and ask for nothing from the network. */
#ifndef GPUWATT_RENDER_HTML_H
#define GPUWATT_RENDER_HTML_H

#include "render/document.h"
#include "render/json.h"

/* Text as the content of an element or of a quoted attribute, in HTML or SVG. */
void put_markup_text(struct buffer *out, const char *text);
/* `tag` may have attributes after its name. */
void put_element(struct buffer *out, const char *tag, const char *format, ...) PRINTF_LIKE(3);

/* Appends the blocks as elements, and frees the document. */
void put_document_html(struct document *document, struct buffer *out);

/* A page has no closing tags, so more can always be appended to it. */
void page_begin(struct buffer *out, const char *title);
/* Between these two, write the object that the page's script reads. */
struct json page_begin_data(struct buffer *out);
/* `modules` are comma-separated files of web/, without ".js", each after those that it imports. */
void page_end_data(struct json *json, const char *modules);

/* A page with nothing but the document, which is freed. */
void put_document_page(struct document *document, const char *title, struct buffer *out);

#endif
