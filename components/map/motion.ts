/** Animation options for the viewport. React Flow animates from script, so CSS cannot apply reduced motion to it. */
export function glide(duration = 200): { duration: number } {
  return { duration: matchMedia('(prefers-reduced-motion: reduce)').matches ? 0 : duration };
}
