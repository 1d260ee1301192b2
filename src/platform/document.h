/* A platform file as a tree of elements: reading it, and saying where in it something is wrong. */
#pragma once

#include "base/error.h"
#include "base/units.h"

#include <libxml/tree.h>

enum { DOCUMENT_MOST_BYTES = 64 << 20, DOCUMENT_MOST_DEPTH = 64 };

#define FOR_EACH_CHILD(child, parent) \
    for (xmlNode *child = xmlFirstElementChild(parent); child; child = xmlNextElementSibling(child))

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* Reads `text`, or the file `path` if that is NULL, with the files that it includes. Nothing is
 * ever fetched for a DTD or an entity. */
xmlDoc *document_read(const char *path, const char *text, GError **error);

/* The same, and adds a copy of the path of each file that it opens to `files`, even if it fails. */
xmlDoc *document_read_listing(const char *path, const char *text, GPtrArray *files, GError **error);

/* Rewrites older versions of the format as 4.1. */
bool document_upgrade(xmlDoc *document, GError **error);

/* Applies "ID:ATTRIBUTE=VALUE", or "ID:SETTING=VALUE", which sets a <prop>. */
bool document_edit(xmlDoc *document, const char *edit, GError **error);

/* Checks each element on its own: its place, its attributes and their values. */
bool document_check(xmlDoc *document, GError **error);

/* The document as UTF-8, which the caller frees. */
char *document_text(xmlDoc *document);

/* The element after `element` in the order of the file, or NULL. */
xmlNode *element_next(xmlNode *element);

bool element_is(const xmlNode *element, const char *name);

/* NULL if the attribute is absent. The text lasts until the attribute changes. */
const char *element_get(const xmlNode *element, const char *attribute);
bool element_has(const xmlNode *element, const char *attribute); /* and it is not empty */
bool element_says(const xmlNode *element, const char *attribute, const char *value);
void element_set(xmlNode *element, const char *attribute, const char *value);

/* The value of an attribute that document_check has passed, or `otherwise` if it has none. */
double element_quantity(const xmlNode *element, const char *attribute, enum unit_kind kind,
                        double otherwise);

/* The value of the <prop> with this id directly inside `element`, or NULL. */
const char *element_property(xmlNode *element, const char *id);

/* "FILE:LINE", which the caller frees. */
char *element_where(const xmlNode *element);

/* Each puts the element's file and line in front, and the first two return false. */
bool element_error(const xmlNode *element, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
bool element_blame(const xmlNode *element, GError **error);
void element_warn(const xmlNode *element, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "; did you mean ...?" for the nearest of a NULL-terminated list, or "". The caller frees it. */
char *suggestion_for(const char *word, const char *const *known);
