export function aTs<T>(n: T) {
  return [`a ${n}`, /x +/, 'b',]; // why
}
