/** "12.5" is 1250: every simulated currency has two decimals. NaN for anything else. */
export function minorUnits(text: unknown): number {
  const [, whole, fraction = ""] = /^(\d+)(?:\.(\d\d?))?$/.exec(String(text)) ?? [];
  return Number(whole + fraction.padEnd(2, "0"));
}
