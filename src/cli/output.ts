export interface JsonFlag {
  json?: boolean;
}

/**
 * Text from a shop or a provider could move the cursor, forge a line or reverse what follows.
 * The escapes are JSON's, so a line of JSON keeps its meaning.
 */
export function printable(line: string): string {
  return line.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function print(
  lines: readonly string[],
  stream: NodeJS.WriteStream = process.stdout,
  done?: (error?: Error | null) => void,
): void {
  stream.write(lines.map((line) => `${printable(line)}\n`).join(""), done);
}

/** Prints `data` as it is under `--json`, and otherwise as `describe` words it. */
export function printData<Data>({ json }: JsonFlag, data: Data, describe: (data: Data) => string[]): void {
  print(json ? JSON.stringify(data, null, 2).split("\n") : describe(data));
}

export type Cell = string | number | null;

/** Lines up rows in columns. What is not known shows as a dash. */
export function table(rows: readonly (readonly Cell[])[]): string[] {
  const texts = rows.map((row) => row.map((cell) => printable(String(cell ?? "-"))));
  const widths = (texts[0] ?? []).map((_, column) => Math.max(...texts.map((row) => row[column]?.length ?? 0)));
  return texts.map((row) =>
    row
      .map((text, column) => text.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
