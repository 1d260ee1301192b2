#include "studies/calibrate/findings.h"

#include "base/message.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

static double percent_off(const struct row *row, double seconds)
{
    return 100 * (seconds / row->seconds - 1);
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double findings_median_error(const struct fit *fit)
{
    const struct rows *rows = fit->predictor->rows;
    g_autoptr(GArray) errors = g_array_new(FALSE, FALSE, sizeof(double));
    for (unsigned i = 0; i < rows->rows->len; i++) {
        double size = fabs(percent_off(rows_at(rows, i), fit->predicted[i]));
        if (rows_at(rows, i)->fitted)
            g_array_append_val(errors, size);
    }
    g_array_sort(errors, compare);
    const double *sorted = (double *)errors->data;
    return (sorted[(errors->len - 1) / 2] + sorted[errors->len / 2]) / 2;
}

static void print_rows(const struct fit *fit)
{
    const struct rows *rows = fit->predictor->rows;
    printf("%10s %10s %8s %9s  %s\n", "measured", "predicted", "error", "left out", "row");
    for (unsigned i = 0; i < rows->rows->len; i++) {
        const struct row *row = rows_at(rows, i);
        printf("%10s %10s %+7.1f%% ", units_format(row->seconds, UNIT_TIME).text,
               units_format(fit->predicted[i], UNIT_TIME).text,
               percent_off(row, fit->predicted[i]));
        if (!row->fitted || isnan(fit->left_out[i]))
            printf("%9s", row->fitted ? "-" : "unfitted");
        else
            printf("%+8.1f%%", percent_off(row, fit->left_out[i]));
        printf("  %s\n", row->name);
    }
    printf("\nThe median error is %.1f%%.\n\n", findings_median_error(fit));
}

void findings_print(const struct fit *fit)
{
    print_rows(fit);
    const struct knob *knobs = (struct knob *)fit->knobs->data;
    for (unsigned i = 0; i < fit->knobs->len; i++) {
        printf("%-30s %s", knobs[i].name, knobs[i].text ? knobs[i].text : "unchanged");
        if (fit->doubt[i] > FIT_MOST_DOUBT)
            printf("  (not determined)");
        else if (!knobs[i].choices && fit->steps > 0)
            printf("  +-%.1f%%", 100 * (fit->doubt[i] - 1));
        printf("\n");
    }
    fflush(stdout);
    for (unsigned i = 0; i < fit->knobs->len; i++)
        if (fit->doubt[i] > FIT_MOST_DOUBT)
            message_print("warning: the rows do not determine %s: %s", knobs[i].name,
                          isinf(fit->doubt[i])
                              ? "none of them depends on it"
                              : "its effect is small, or another setting has the same");
    if (!fit->converged)
        message_print("warning: the fit was still improving after %d steps; raise --steps",
                      fit->steps);
}

char *findings_as_csv(const struct fit *fit)
{
    const struct rows *rows = fit->predictor->rows;
    GString *csv = g_string_new("name,fit,measured_seconds,predicted_seconds,left_out_seconds\n");
    for (unsigned i = 0; i < rows->rows->len; i++) {
        const struct row *row = rows_at(rows, i);
        text_append_csv(csv, row->name);
        g_string_append_printf(csv, ",%s,%.6g,%.6g,", row->fitted ? "yes" : "no", row->seconds,
                               fit->predicted[i]);
        if (row->fitted && !isnan(fit->left_out[i]))
            g_string_append_printf(csv, "%.6g", fit->left_out[i]);
        g_string_append_c(csv, '\n');
    }
    return g_string_free(csv, FALSE);
}
