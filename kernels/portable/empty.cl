// Nothing, so that its time is a launch's.
KERNEL(1) empty() {}
