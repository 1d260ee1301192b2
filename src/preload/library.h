/* Libraries that a rank opens with dlopen. */
#pragma once

/* Call it when the loader has mapped new objects and has not yet run their constructors. */
void library_before_constructors(void);
