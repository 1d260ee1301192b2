/* The elements and attributes of version 4.1 of SimGrid's platform format. */
#pragma once

#include "platform/document.h"

enum attribute_type {
    ATTRIBUTE_TEXT,
    ATTRIBUTE_NAME,   /* text that may not be empty */
    ATTRIBUTE_CHOICE, /* in any case */
    ATTRIBUTE_COUNT,  /* 1 or more */
    ATTRIBUTE_INDEX,  /* 0 or more */
    ATTRIBUTE_BANDWIDTH,
    ATTRIBUTE_TIME,
    ATTRIBUTE_SPEEDS,      /* one for each power state */
    ATTRIBUTE_COORDINATES, /* three numbers */
    ATTRIBUTE_PROFILE,     /* a file of changes over time, which is not modelled */
};

struct attribute_rule {
    const char *name;
    enum attribute_type type;
    bool required;
    const char *choices; /* separated by '|' */
};

struct element_rule {
    const char *name;
    const char *parents;                     /* separated by '|' */
    const struct attribute_rule *attributes; /* NULL for an element that is not modelled */
};

/* Each returns NULL for a name that the format does not have. */
const struct element_rule *schema_element(const xmlNode *element);
const struct attribute_rule *schema_attribute(const struct element_rule *rule, const char *name);

/* Checks the name and the value of an attribute that `element` has. */
bool schema_check_attribute(xmlNode *element, const struct element_rule *rule, const char *name,
                            GError **error);

/* Says that the element has no attribute `name`, and which it has. Returns false. */
bool schema_refuse_attribute(const struct element_rule *rule, const char *name, GError **error);
