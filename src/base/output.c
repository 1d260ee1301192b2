#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static GSList *open_outputs;

static bool is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* Absolute, as ranks may change folder, and through links, so that the rename keeps them. */
static char *final_path(const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? g_strdup(resolved) : g_canonicalize_filename(path, NULL);
}

static void output_free(struct output *output)
{
    open_outputs = g_slist_remove(open_outputs, output);
    g_free(output->path);
    g_free(output->partial_path);
    g_free(output);
}

struct output *output_open(const char *path, GError **error)
{
    struct output *output = g_new0(struct output, 1);
    output->path = final_path(path);
    int descriptor;
    if (is_special(path)) {
        descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        output->partial_path = g_strconcat(output->path, ".partial-XXXXXX", NULL);
        descriptor = g_mkstemp_full(output->partial_path, O_WRONLY | O_CLOEXEC, 0666);
    }
    if (descriptor < 0 || !(output->stream = fdopen(descriptor, "w"))) {
        error_set(error, "cannot write %s: %s", path, g_strerror(errno));
        output_free(output);
        return NULL;
    }
    open_outputs = g_slist_prepend(open_outputs, output);
    return output;
}

bool output_commit(struct output *output, GError **error)
{
    bool whole = fflush(output->stream) == 0 && !ferror(output->stream);
    whole = fclose(output->stream) == 0 && whole;
    if (whole && output->partial_path)
        whole = rename(output->partial_path, output->path) == 0;
    if (!whole)
        error_set(error, "cannot write %s: %s", output->path, g_strerror(errno));
    if (!whole && output->partial_path)
        unlink(output->partial_path);
    output_free(output);
    return whole;
}

void output_discard(struct output *output)
{
    if (!output)
        return;
    fclose(output->stream);
    if (output->partial_path)
        unlink(output->partial_path);
    output_free(output);
}

void output_discard_all(void)
{
    while (open_outputs)
        output_discard(open_outputs->data);
}

bool output_check(const char *path, GError **error)
{
    /* Opening and closing a pipe would end its reader. */
    if (is_special(path) && !g_file_test(path, G_FILE_TEST_IS_DIR) && access(path, W_OK) == 0)
        return true;
    struct output *output = output_open(path, error);
    bool writable = output != NULL;
    output_discard(output);
    return writable;
}

bool output_write(const char *path, const char *text, GError **error)
{
    struct output *output = output_open(path, error);
    if (!output)
        return false;
    fputs(text, output->stream);
    return output_commit(output, error);
}
