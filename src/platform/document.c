#include "platform/document.h"

#include <errno.h>
#include <libxml/parser.h>
#include <libxml/parserInternals.h>
#include <stdio.h>

enum { MOST_INCLUDE_DEPTH = 8, MOST_QUOTED = 100 };

/* What one platform has used of its limits, over all its files. */
struct budget {
    size_t bytes;
    int includes_deep;
    GPtrArray *files; /* their paths, if the caller wants them */
};

struct reading {
    const char *path;
    GError *first_error;
};

static GString *read_file(const char *path, GError **error)
{
    FILE *file = fopen(path, "rbe");
    GString *text = g_string_new(NULL);
    char block[16384];
    for (size_t got; file && text->len <= DOCUMENT_MOST_BYTES &&
                     (got = fread(block, 1, sizeof block, file)) > 0;)
        g_string_append_len(text, block, (gssize)got);
    bool failed = !file || ferror(file);
    if (failed)
        error_set(error, "cannot read the platform %s: %s", path, g_strerror(errno));
    if (file)
        fclose(file);
    return failed ? (GString *)g_string_free(text, TRUE) : text;
}

static const char *mend_for(const xmlError *problem)
{
    switch (problem->code) {
    case XML_ERR_RESERVED_XML_NAME:
        return "<?xml ...?> must come once, with nothing before it, not even a blank line";
    case XML_ERR_HYPHEN_IN_COMMENT:
        return "a comment may not have \"--\" inside it";
    case XML_ERR_TAG_NAME_MISMATCH:
    case XML_ERR_TAG_NOT_FINISHED:
        return "close each element; one with nothing inside it ends with \"/>\"";
    case XML_ERR_ATTRIBUTE_NOT_STARTED:
    case XML_ERR_LT_IN_ATTRIBUTE:
        return "put each value between straight quotes, as in bw=\"10GBps\"";
    case XML_ERR_DOCUMENT_EMPTY:
        return "a platform is an XML file; `farside platform list` names some to start from";
    case XML_ERR_INVALID_CHAR:
        return "save the file as UTF-8";
    default:
        return NULL;
    }
}

/* The line at which the parser stands, which the caller frees. */
static char *offending_text(const xmlParserInput *input)
{
    if (!input || !input->cur)
        return g_strdup("");
    const char *begin = (const char *)input->cur, *end = begin;
    while (begin > (const char *)input->base && begin[-1] != '\n' && end - begin < MOST_QUOTED)
        begin--;
    while (*end && *end != '\n' && end - begin < MOST_QUOTED + MOST_QUOTED)
        end++;
    return g_strdelimit(g_strstrip(g_utf8_make_valid(begin, end - begin)), "\033\r\b", ' ');
}

static void on_problem(void *context, xmlError *problem)
{
    xmlParserCtxt *parser = context;
    struct reading *reading = parser->_private;
    if (problem->level < XML_ERR_ERROR || reading->first_error)
        return;
    g_autofree char *what = g_strndup(problem->message, strcspn(problem->message, "\n"));
    g_autofree char *valid = g_utf8_make_valid(what, -1);
    g_autofree char *text = offending_text(parser->input);
    const char *mend = mend_for(problem);
    error_set(&reading->first_error, "%s:%d: this is not well-formed XML: %s%s%s%s%s",
              reading->path, MAX(problem->line, 1), valid, *text ? "\n  " : "", text,
              mend ? "\n  " : "", mend ? mend : "");
}

/* Stops at the stated depth, and keeps line numbers past the 65,535 that an element can hold. */
static void on_element(void *context, const xmlChar *name, const xmlChar *prefix,
                       const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                       int attribute_count, int defaulted_count, const xmlChar **attributes)
{
    xmlParserCtxt *parser = context;
    struct reading *reading = parser->_private;
    if (parser->nodeNr >= DOCUMENT_MOST_DEPTH && !reading->first_error) {
        error_set(&reading->first_error, "%s:%d: elements are nested more than %d deep",
                  reading->path, parser->input->line, DOCUMENT_MOST_DEPTH);
        xmlStopParser(parser);
        return;
    }
    xmlSAX2StartElementNs(context, name, prefix, uri, namespace_count, namespaces, attribute_count,
                          defaulted_count, attributes);
    if (parser->node)
        parser->node->psvi = GINT_TO_POINTER(parser->input->line);
}

static xmlDoc *parse(const char *path, const GString *text, GError **error)
{
    struct reading reading = {path, NULL};
    xmlParserCtxt *parser = xmlNewParserCtxt();
    parser->_private = &reading;
    parser->sax->serror = on_problem;
    parser->sax->startElementNs = on_element;
    xmlDoc *document =
        xmlCtxtReadMemory(parser, text->str, (int)text->len, NULL, NULL, XML_PARSE_NONET);
    xmlFreeParserCtxt(parser);
    if (!document && !reading.first_error)
        error_set(&reading.first_error, "%s:1: the file is empty, or is not XML", path);
    if (!reading.first_error)
        return document;
    g_propagate_error(error, reading.first_error);
    xmlFreeDoc(document);
    return NULL;
}

/* Leaves each attribute as one piece of text, so that the DTD and its entities can go. */
static bool resolve_entities(xmlNode *element, struct budget *budget, GError **error)
{
    for (const xmlNode *child = element->children; child; child = child->next)
        if (child->type == XML_ENTITY_REF_NODE)
            return element_error(element, error,
                                 "<%s> holds the entity &%s;, which is not read; paste its text in",
                                 element->name, child->name);
    for (xmlAttr *each = element->properties; each; each = each->next) {
        if (!each->children || (each->children->type == XML_TEXT_NODE && !each->children->next))
            continue;
        xmlChar *value = xmlNodeListGetString(element->doc, each->children, 1);
        budget->bytes += (size_t)xmlStrlen(value);
        xmlSetNsProp(element, each->ns, each->name, value);
        xmlFree(value);
        if (budget->bytes > DOCUMENT_MOST_BYTES)
            return element_error(element, error, "entities make the platform larger than %d MiB",
                                 DOCUMENT_MOST_BYTES >> 20);
    }
    return true;
}

static xmlDoc *read_within(const char *path, const char *given, struct budget *budget,
                           GError **error);

/* Puts the elements of the included file in place of `include`. */
static bool splice(xmlNode *include, const char *path, struct budget *budget, GError **error)
{
    if (!element_has(include, "file"))
        return element_error(include, error, "<include> needs file=\"...\"");
    if (budget->includes_deep == MOST_INCLUDE_DEPTH)
        return element_error(include, error, "files include each other more than %d deep",
                             MOST_INCLUDE_DEPTH);
    const char *file = element_get(include, "file");
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *beside = g_build_filename(g_path_is_absolute(file) ? "" : folder, file, NULL);
    budget->includes_deep++;
    g_autoptr(xmlDoc) part = read_within(beside, NULL, budget, error);
    budget->includes_deep--;
    if (!part)
        return element_blame(include, error);
    for (xmlNode *child; (child = xmlFirstElementChild(xmlDocGetRootElement(part)));) {
        xmlNode *copy = xmlDocCopyNode(child, include->doc, 1);
        copy->_private = child->_private ? child->_private : part->_private;
        xmlAddPrevSibling(include, copy);
        xmlUnlinkNode(child);
        xmlFreeNode(child);
    }
    for (xmlNode *child; (child = xmlFirstElementChild(include));) {
        xmlUnlinkNode(child);
        xmlAddPrevSibling(include, child);
    }
    xmlUnlinkNode(include);
    xmlFreeNode(include);
    return true;
}

static bool complete(xmlNode *element, const char *path, struct budget *budget, GError **error)
{
    if (!resolve_entities(element, budget, error))
        return false;
    for (xmlNode *child = xmlFirstElementChild(element), *next; child; child = next) {
        next = xmlNextElementSibling(child);
        if (!complete(child, path, budget, error))
            return false;
    }
    return !element_is(element, "include") || splice(element, path, budget, error);
}

static xmlDoc *read_within(const char *path, const char *given, struct budget *budget,
                           GError **error)
{
    if (budget->files && !given)
        g_ptr_array_add(budget->files, g_strdup(path));
    g_autoptr(GString) text = given ? g_string_new(given) : read_file(path, error);
    if (!text)
        return NULL;
    /* A small file counts as a page, which also bounds the number of includes. */
    budget->bytes += MAX(text->len, 4096);
    if (budget->bytes > DOCUMENT_MOST_BYTES) {
        error_set(error,
                  "%s: the platform is larger than %d MiB; a <cluster> describes many "
                  "hosts in one line",
                  path, DOCUMENT_MOST_BYTES >> 20);
        return NULL;
    }
    g_autoptr(xmlDoc) document = parse(path, text, error);
    if (!document)
        return NULL;
    document->_private = (void *)g_intern_string(path);
    xmlNode *root = xmlDocGetRootElement(document);
    if (!element_is(root, "platform")) {
        element_error(root, error, "the file holds <%s>, not a <platform>", root->name);
        return NULL;
    }
    return complete(root, path, budget, error) ? g_steal_pointer(&document) : NULL;
}

xmlDoc *document_read(const char *path, const char *text, GError **error)
{
    return document_read_listing(path, text, NULL, error);
}

xmlDoc *document_read_listing(const char *path, const char *text, GPtrArray *files, GError **error)
{
    return read_within(path, text, &(struct budget){.files = files}, error);
}

char *document_text(xmlDoc *document)
{
    xmlChar *dump;
    int length;
    xmlDocDumpMemoryEnc(document, &dump, &length, "UTF-8");
    char *text = g_strndup((const char *)dump, (gsize)length);
    xmlFree(dump);
    return text;
}
