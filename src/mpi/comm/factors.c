/* Balanced factors, with MPICH's answers. A prime that outweighs all the rest is a factor of its
 * own. The others have the least spread between largest and smallest, and of several such choices
 * the one whose small factors are largest wins. */
#include "mpi/comm/topology.h"

enum { MOST_PRIMES = 31 }; /* in an int; any further factors are 1 */

struct search {
    GArray *divisors; /* ascending */
    int trial[MOST_PRIMES];
    int *best;
    int count, best_spread;
};

static GArray *divisors_of(int number)
{
    GArray *divisors = g_array_new(false, false, sizeof(int));
    for (int divisor = 1; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            g_array_append_val(divisors, divisor);
    for (int i = (int)divisors->len - 1; i >= 0; i--) {
        int small = g_array_index(divisors, int, i), large = number / small;
        if (large != small)
            g_array_append_val(divisors, large);
    }
    return divisors;
}

static bool power_exceeds(int base, int exponent, int limit)
{
    int64_t power = 1;
    while (exponent-- > 0 && power <= limit)
        power *= base;
    return power > limit;
}

/* Tries every way to fill trial[0..slot], from the small end, with factors of `rest`. */
static void try_factors(struct search *search, int slot, int rest, guint first_divisor)
{
    if (slot == 0) {
        search->trial[0] = rest;
        int spread = rest - search->trial[search->count - 1];
        if (spread <= search->best_spread) {
            search->best_spread = spread;
            memcpy(search->best, search->trial, (size_t)search->count * sizeof(int));
        }
        return;
    }
    for (guint i = first_divisor; i < search->divisors->len; i++) {
        int factor = search->trial[slot] = g_array_index(search->divisors, int, i);
        if (power_exceeds(factor, slot + 1, rest))
            break;
        if (rest % factor == 0)
            try_factors(search, slot - 1, rest / factor, i);
    }
}

static int largest_prime_of(int number)
{
    for (int prime = 2; prime <= number / prime; prime++)
        while (number % prime == 0 && number > prime)
            number /= prime;
    return number;
}

static void factorise(int product, int count, int *factors)
{
    for (; count > 1; count--) {
        int prime = largest_prime_of(product);
        if (prime <= product / prime)
            break;
        *factors++ = prime;
        product /= prime;
    }
    g_autoptr(GArray) divisors = divisors_of(product);
    struct search search = {divisors, {0}, factors, MIN(count, MOST_PRIMES), G_MAXINT};
    try_factors(&search, search.count - 1, product, 0);
    for (int i = search.count; i < count; i++)
        factors[i] = 1;
}

const int *topology_balanced_factors(int product, int count)
{
    static GHashTable *known; /* every rank asks the same */
    if (!known)
        known = g_hash_table_new(NULL, NULL);
    void *key = GSIZE_TO_POINTER((size_t)count << 32 | (size_t)product);
    int *factors = g_hash_table_lookup(known, key);
    if (!factors) {
        factors = g_new(int, (size_t)count);
        factorise(product, count, factors);
        g_hash_table_insert(known, key, factors);
    }
    return factors;
}
