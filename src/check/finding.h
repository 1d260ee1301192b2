/* Telling the user what --check has found. */
#pragma once

#include "event/finding.h"

#include <glib.h>

struct finding {
    enum finding_kind kind;
    site_id first, second;
};

/* True the first time that it is asked about that kind and those two lines, in either order. */
bool finding_is_new(struct finding finding);

/* Whether finding_is_new has been asked about just these sites, and so would say no. */
bool finding_was_asked(struct finding finding);

void finding_report(struct finding finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
