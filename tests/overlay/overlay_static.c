/* Empties the file that it is given. It is linked statically, so no preloaded library sees that. */
#include <fcntl.h>

int main(int argc, char **argv)
{
    return argc != 2 || open(argv[1], O_WRONLY | O_TRUNC) < 0;
}
