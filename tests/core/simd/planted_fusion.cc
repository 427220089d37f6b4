// What check_fused must catch: ordinary source that the compiler is allowed to fuse.

#ifdef __x86_64__
__attribute__((target("fma")))
#endif
double
PlantedFusion(double a, double b, double c) {
  return a * b + c;
}
