/* Findings: known ways to lose time, each with its evidence and a remedy. One is reported only if
 * the time that it concerns is a good part of the run. */
#pragma once

#include "summary/observer.h"

#define CAUSE_BIT(name) (1U << CAUSE_##name)
#define CAUSES_OF_IO \
    (CAUSE_BIT(EXCHANGE) | CAUSE_BIT(FILE_LOCK) | CAUSE_BIT(STORAGE) | CAUSE_BIT(METADATA))

struct finding {
    const char *id;
    const char *title;
    unsigned causes; /* the parts of the critical path that it concerns */
    const char *remedy;
    const char *options; /* that try the remedy, or NULL */
    site_id site;        /* if unknown, the longest line among its causes */
};

struct findings {
    const struct run_description *run;
    const struct run_result *result;
    const GArray *parts; /* of the critical path */
    GPtrArray *found;    /* JsonObject * */
};

void findings_add(struct findings *findings, struct finding finding, const char *evidence, ...)
    G_GNUC_PRINTF(3, 4);

/* Each area counts what the summary lacks while the run lasts, and then looks for its findings. */
void io_findings_start(void);
void io_findings_find(struct findings *findings);
/* The options, or NULL if they are NULL or name a hint that the run's MPI-IO would not obey. */
const char *io_findings_offer(const struct findings *findings, const char *options);
void rma_findings_start(void);
void rma_findings_find(struct findings *findings);

/* The summary's object of that name, or NULL if the run gave no cause for one. */
JsonObject *findings_section(const struct findings *findings, const char *name);
