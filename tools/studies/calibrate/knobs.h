/* The free values of a platform: settings, and attributes such as a cluster's `bw`. */
#pragma once

#include "models/storage/config.h"
#include "platform/document.h"

#define FOR_EACH_ELEMENT(element, platform) \
    for (xmlNode *element = xmlDocGetRootElement(platform); element; \
         element = element_next(element))

struct knob {
    char *name;     /* as the user knows it */
    char *target;   /* "ID:KEY", as an edit of the platform names it */
    char *text;     /* its present value; NULL leaves it as the platform has it */
    char **choices; /* NULL if it is a quantity, which is fitted continuously */
    enum unit_kind kind;
    double start;
    bool has_own_start; /* the user gave it */
    bool is_whole;      /* a quantity that is rounded to a count */
};

/* Adds the knob of a --fit option: KEY, KEY=START or KEY=A,B,... */
bool knobs_add(GArray *knobs, xmlDoc *platform, const char *request, GError **error);

bool knobs_have(const GArray *knobs, const char *target);

/* What the element that would hold a setting says of it, or NULL. */
const char *knob_given(xmlDoc *platform, const char *key);

/* The file system that the probe uses, with the defaults of its type. */
struct filesystem *knobs_filesystem(xmlDoc *platform, GError **error);

/* The value in SimGrid's units, which the caller frees. */
char *knob_format(const struct knob *knob, double value, int digits);

/* "ID:KEY" for the element of the platform that holds a setting, which the caller frees. */
char *knob_target(xmlDoc *platform, const char *key, GError **error);
