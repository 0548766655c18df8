// mc --entry width => TRUE
// mc --entry width -DUNCHECKED => FALSE(initialised)
// mc --entry cells_per_row => FALSE(division-by-zero)
// mc --entry too_narrow => FALSE(valid-deref)
// mc --entry of_a_driver => UNKNOWN (unsupported: this request of ioctl
#include <sys/ioctl.h>

int width(void) {
    struct winsize size;
#ifdef UNCHECKED
    ioctl(1, TIOCGWINSZ, &size);
#else
    if (ioctl(1, TIOCGWINSZ, &size))
        return 80;
#endif
    return size.ws_col ? size.ws_col : 80;
}

int cells_per_row(void) {
    struct winsize size;
    return ioctl(1, TIOCGWINSZ, &size) ? 0 : 1000 / size.ws_col;
}

int too_narrow(int descriptor) {
    short waiting;
    return ioctl(descriptor, FIONREAD, &waiting);
}

int of_a_driver(int descriptor) { return ioctl(descriptor, _IO('x', 1)); }
