// Nothing, so that what is timed is the launch.
[numthreads(1, 1, 1)] void main() {}
