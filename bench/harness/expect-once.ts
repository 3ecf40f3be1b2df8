/** Throws unless `found` holds each of `expected` exactly once, and nothing else. */
export function expectOnce(what: string, expected: string[], found: string[]): void {
  const counts = new Map(expected.map((key) => [key, 0]));
  const unexpected: string[] = [];
  for (const key of found) {
    const count = counts.get(key);
    if (count === undefined) unexpected.push(key);
    else counts.set(key, count + 1);
  }
  const missing = expected.filter((key) => counts.get(key) === 0);
  const repeated = expected.filter((key) => (counts.get(key) ?? 0) > 1);

  const faults = Object.entries({ missing, repeated, unexpected })
    .filter(([, keys]) => keys.length > 0)
    .map(([fault, keys]) => `${keys.length} ${fault} (such as ${keys[0]})`);
  if (faults.length > 0) throw new Error(`of ${expected.length} ${what}: ${faults.join(", ")}`);
}
