// `mc prove benchmarks/contracts/sort.c` shows that gnome sort leaves an array of any size sorted, and writes nothing else.
#include <mc.h>

void sort(int *cells, unsigned count)
MC_REQUIRES(MC_FRESH(cells, count * sizeof *cells))
MC_ASSIGNS(MC_BYTES(cells, count * sizeof *cells))
MC_ENSURES(MC_FORALL(unsigned k, 0 < k && k < count ==> cells[k - 1] <= cells[k]))
{
    unsigned next = 1;
    while (next < count)
    MC_INVARIANT(next >= 1 && MC_FORALL(unsigned k, 0 < k && k < next && k < count ==> cells[k - 1] <= cells[k]))
    {
        if (cells[next - 1] <= cells[next]) {
            next++;
        } else {
            int larger = cells[next - 1];
            cells[next - 1] = cells[next];
            cells[next] = larger;
            next -= next > 1;
        }
    }
}
