// The pieces of an offline HTML page. Every text argument is escaped. Check the buffer's arena at the end.
//
// The style sheet knows `table`, `h2`, `p.note`, and `div.row`, which sets pictures side by side.
#ifndef MU_TOOLS_PIPELINE_HTML_PAGE_H
#define MU_TOOLS_PIPELINE_HTML_PAGE_H

#include "tools/measure/picture.h"

void mu_page_begin(mu_buffer *page, const char *title, const char *subtitle);
void mu_page_end(mu_buffer *page);

// <tag>text</tag>
void mu_page_element(mu_buffer *page, const char *tag, const char *text);

// Opens a table with a row of headings, which end with NULL.
void mu_page_table(mu_buffer *page, const char *const *headings);

// Cells: a count with its thousands set apart, and a length given in metres and shown in millimetres.
void mu_page_count_cell(mu_buffer *page, size_t count);
void mu_page_millimetre_cell(mu_buffer *page, float metres);

// A length given in metres, as a number of millimetres with about three digits.
void mu_page_millimetres(mu_buffer *page, float metres);

// Draws the meshes and embeds the picture over its caption, with a scale if one is a heat map in
// metres. A build without stb shows a note in its place.
bool mu_page_picture(muster_job *job, mu_buffer *page, const mu_camera *camera, const mu_drawable *drawables,
                     size_t count, const char *caption);

// Embeds pixels alone, for the caller to put in a figure.
bool mu_page_image(muster_job *job, mu_buffer *page, const mu_pixels *pixels, const char *description);

// A section that lists them; nothing if there are none.
void mu_page_warnings(mu_buffer *page, const char *const *warnings, size_t count);

#endif
