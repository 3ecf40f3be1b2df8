import Papa from "papaparse";
import { Failure, NO } from "../failure.js";
import { quoted } from "./problem.js";

const REQUIRED = ["id", "amount", "currency", "fulfilled"] as const;
export const COLUMNS = [...REQUIRED, "customer", "description"] as const;
export type Column = (typeof COLUMNS)[number];

const DELIMITERS = [",", ";", "\t", "|"];
/** How far down the header is looked for. */
const MAX_LINES = 100;
const MAX_CHARACTERS = 256 * 1024;

export interface Header {
  line: number;
  /** Where its line starts in the text. */
  offset: number;
  delimiter: string;
  /** As written. */
  cells: string[];
  /** The same, as they are matched. */
  names: string[];
}

export function nameOf(cell: string): string {
  return cell.replace(/[\s"\p{Cf}]/gu, "").toLowerCase();
}

/**
 * The first line that names the columns, and the delimiter with which it does. What is above it is a title, or Excel's
 * `sep=;`. Counting delimiters instead would be misled by titles and by decimal commas.
 */
export function findHeader(text: string): Header {
  const top = text.slice(0, MAX_CHARACTERS);
  let nearest: { header: Header; missing: string[] } | undefined;
  let offset = 0;
  for (const [index, written] of top.split("\n", MAX_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const config = { delimiter, newline: "\n", preview: 1, fastMode: false } as const;
      const [cells = []] = Papa.parse<string[]>(top.slice(offset), config).data;
      const header = { line: index + 1, offset, delimiter, cells, names: cells.map(nameOf) };
      const missing = REQUIRED.filter((column) => !header.names.includes(column));
      if (missing.length === 0) return withoutTwins(header);
      if (missing.length < (nearest?.missing.length ?? REQUIRED.length)) nearest = { header, missing };
    }
    offset += written.length + 1;
  }
  const found = nearest
    ? `The header on line ${nearest.header.line} has no column ${nearest.missing.map(quoted).join(" or ")}.`
    : "The file has no header.";
  throw new Failure(
    NO,
    `${found} It must be CSV, with a line that names the columns ${REQUIRED.join(", ")} and, if you like, customer and description.`,
  );
}

function withoutTwins(header: Header): Header {
  const { names, line } = header;
  const twin = COLUMNS.find((column) => names.indexOf(column) !== names.lastIndexOf(column));
  if (twin) throw new Failure(NO, `The header on line ${line} has the column "${twin}" twice. Remove or rename one.`);
  return header;
}

export function ignoredColumns({ cells, names }: Header): string[] {
  const known = new Set<string | undefined>([...COLUMNS, ""]);
  return [...new Set(cells.flatMap((cell, index) => (known.has(names[index]) ? [] : cell.trim())))];
}
