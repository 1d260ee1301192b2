/* State that each process has to itself. Every step is followed by a barrier, at which the other
 * ranks get the chance to spoil it. Run it with: -ab -c VALUE operand --long=7 */
#define _GNU_SOURCE
#include "support/expect.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE = 1 << 20 };

static int rank, size, constructed, initialised = 5;
static __thread int thread_local_value = 9;
static double large[LARGE], large_initialised[LARGE / 16] = {[LARGE / 32] = 3};

__attribute__((constructor)) static void construct(void)
{
    constructed++;
}

__attribute__((destructor)) static void destruct(void)
{
    printf("%d destructor\n", rank);
}

static void say_goodbye(void)
{
    printf("%d atexit\n", rank);
}

static void let_others_run(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void check_variables(void)
{
    EXPECT(constructed == 1 && initialised == 5 && thread_local_value == 9);
    EXPECT(large[LARGE / 2] == 0 && large_initialised[LARGE / 32] == 3);
    initialised = thread_local_value = rank;
    for (int i = 0; i < LARGE; i += 511)
        large[i] = rank + i;
    large[LARGE - 1] = large_initialised[LARGE / 32] = rank;
    let_others_run();
    EXPECT(initialised == rank && thread_local_value == rank);
    EXPECT(large_initialised[LARGE / 32] == rank);

    /* The whole array is read and written while its owner's globals are parked. */
    int left = (rank + size - 1) % size;
    MPI_Sendrecv_replace(large, LARGE, MPI_DOUBLE, (rank + 1) % size, 0, left, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    for (int i = 0; i < LARGE; i += 511)
        EXPECT(large[i] == left + i);
    EXPECT(large[LARGE - 1] == left);
}

static void check_random_numbers(void)
{
    EXPECT(rand() == 1804289383); /* glibc's first, with no seed */
    long expected[3];
    for (int pass = 0; pass < 2; pass++) {
        srand((unsigned)rank + 2);
        srand48(rank);
        for (int i = 0; i < 3; i++) {
            if (pass == 1)
                let_others_run();
            long drawn = rand() ^ random() * 3 ^ lrand48() * 5 ^ (long)(drand48() * 1e9);
            EXPECT(pass == 0 || drawn == expected[i]);
            expected[i] = drawn;
        }
    }
    printf("%d random %ld\n", rank, expected[2]);
}

static void check_tokens(void)
{
    char text[32];
    snprintf(text, sizeof text, "first,%d", rank);
    EXPECT(strcmp(strtok(text, ","), "first") == 0);
    let_others_run();
    EXPECT(strtok(NULL, ",") == text + strlen("first,"));
}

static void check_options(int argc, char **argv)
{
    static const struct option names[] = {{"long", required_argument, NULL, 'l'}, {0}};
    char seen[64] = "";
    for (int letter; (letter = getopt_long(argc, argv, "abc:", names, NULL)) != -1;) {
        let_others_run();
        size_t used = strlen(seen);
        snprintf(seen + used, sizeof seen - used, "%c%s ", letter, optarg ? optarg : "");
    }
    let_others_run();
    EXPECT(strcmp(seen, "a b cVALUE l7 ") == 0);
    EXPECT(optind == argc - 1 && strcmp(argv[optind], "operand") == 0);
}

static void check_identity(void)
{
    char host[MPI_MAX_PROCESSOR_NAME], processor[MPI_MAX_PROCESSOR_NAME];
    int length, own = getpid(), next;
    gethostname(host, sizeof host);
    MPI_Get_processor_name(processor, &length);
    EXPECT(strcmp(host, processor) == 0);
    MPI_Sendrecv(&own, 1, MPI_INT, (rank + 1) % size, 0, &next, 1, MPI_INT, MPI_ANY_SOURCE, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT(own != next && own == getpid());
}

static void check_surroundings(void)
{
    char name[32], folder[PATH_MAX];
    snprintf(name, sizeof name, "rank-%d", rank);
    EXPECT(!getenv("OWN") && getenv("GIVEN"));
    setenv("OWN", name, 1);
    if (rank == 0)
        unsetenv("GIVEN");
    mkdir(name, 0700);
    EXPECT(chdir(name) == 0);
    let_others_run();
    setenv("SECOND", name, 1);
    let_others_run();
    EXPECT(strcmp(getenv("OWN"), name) == 0 && strcmp(getenv("SECOND"), name) == 0);
    EXPECT(!getenv("GIVEN") == (rank == 0));
    EXPECT(getcwd(folder, sizeof folder) && strcmp(strrchr(folder, '/') + 1, name) == 0);
    EXPECT(system("echo $OWN > from-child") == 0);
}

static void check_key_and_child(void)
{
    pthread_key_t key;
    EXPECT(pthread_key_create(&key, NULL) == 0 && !pthread_getspecific(key));
    pthread_setspecific(key, &key);
    let_others_run();
    EXPECT(pthread_getspecific(key) == &key);

    pid_t child = fork();
    if (child == 0)
        _exit(7);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    atexit(say_goodbye);
    check_variables();
    check_random_numbers();
    check_tokens();
    check_options(argc, argv);
    check_identity();
    check_surroundings();
    check_key_and_child();
    errno = 100 + rank;
    usleep(10);
    EXPECT(errno == 100 + rank);
    MPI_Finalize();
    if (rank % 2)
        exit(0);
    return 0;
}
