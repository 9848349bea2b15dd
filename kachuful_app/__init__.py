"""What a person touches: the `kachuful` command. It has no public Python interface."""

import atexit
import gc

# Numba and torch make objects by the million. Looking among them for garbage would add a quarter
# to the time of importing them, and up to a second and a half to that of exiting.
gc.set_threshold(200_000, 50, 100)
atexit.register(gc.freeze)
