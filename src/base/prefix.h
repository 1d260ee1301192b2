/* Finds Farside's own files, in a build folder or an install prefix alike. */
#pragma once

/* The absolute path of `relative`, such as "share/farside/platforms", in the prefix that holds the
 * running command or library. The caller frees it. */
char *prefix_path(const char *relative);
