/* Each rank's environment and working folder. They are the real ones while its fiber runs. */
#pragma once

void surroundings_init(void);
void surroundings_resume(void);
void surroundings_suspend(void);

/* The running rank's folder, or NULL if it has never left the first one. */
const char *surroundings_folder(void);
