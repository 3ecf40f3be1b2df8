import Papa from "papaparse";
import { readFulfilled } from "./cells.js";
import { COLUMNS, type Column, findHeader, type Header, ignoredColumns, nameOf } from "./header.js";
import { type Problem, quoted } from "./problem.js";

/** The trimmed text of one row's cells; empty where the file has no such cell. */
export type Row = Record<Column, string> & { line: number };

export interface Table {
  rows: Row[];
  /** Of the lines that cannot be cut into the header's columns. */
  problems: Problem[];
  ignoredColumns: string[];
}

export function readTable(written: string): Table {
  // A file that was edited or joined on two systems has both kinds of line end.
  const text = written.replace(/\r\n?/g, "\n");
  const header = findHeader(text);
  const positions = COLUMNS.map((column) => [column, header.names.indexOf(column)] as const);
  const table: Table = { rows: [], problems: ordersAbove(text, header), ignoredColumns: ignoredColumns(header) };
  let next = header.line;
  Papa.parse<string[]>(text.slice(header.offset), {
    delimiter: header.delimiter,
    newline: "\n",
    step({ data, errors }) {
      const line = next;
      for (const cell of data) if (cell.includes("\n")) next += cell.split("\n").length - 1;
      next += 1;
      const cells = data.map(tidy);
      const cause = errors.length > 0 ? BAD_QUOTES : (cutQuote(data) ?? misfit(cells, header));
      if (cause) return void table.problems.push({ line, cause });
      // Joined files repeat their header.
      const isHeader = positions.every(([column, at]) => at < 0 || nameOf(cells[at] ?? "") === column);
      if (isHeader || cells.every((cell) => cell === "")) return;
      const row = { line } as Row;
      for (const [column, at] of positions) row[column] = cells[at] ?? "";
      table.rows.push(row);
    },
  });
  return table;
}

/** Sorting a sheet can move its header down, and the orders above it would be dropped as a title. */
function ordersAbove(text: string, { offset, delimiter, names, line }: Header): Problem[] {
  const cause = `This looks like an order, but is above the header on line ${line}. Move the header to the top.`;
  return text
    .slice(0, offset)
    .split("\n")
    .flatMap((written, index) => {
      const [cells = []] = Papa.parse<string[]>(written, { delimiter }).data;
      const cell = (column: Column): string => tidy(cells[names.indexOf(column)] ?? "");
      const isOrder = readFulfilled(cell("fulfilled")).ok && /^[a-z]{3}$/i.test(cell("currency"));
      return isOrder ? { line: index + 1, cause } : [];
    });
}

const BAD_QUOTES = 'A quoted cell does not end where it should. Close it, and write a quote inside it as "".';

/** To a parser, the quotes in `a, "b"` are part of the text. */
function tidy(cell: string): string {
  return (/^\s+"(.*)"\s*$/.exec(cell)?.[1]?.replaceAll('""', '"') ?? cell).trim();
}

/** Nor do those quotes protect a delimiter: `a, "b, c"` is three cells. */
function cutQuote(written: string[]): string | undefined {
  const cut = written.find((cell) => /^\s+"[^"]*$/.test(cell));
  return (
    cut && `The cell that starts with ${quoted(cut.trim().slice(1))} is cut in two. Remove the space before its quote.`
  );
}

/** 49,50 or 1,234.50, with or without a currency's sign. */
const SPLIT_AMOUNT = /^[^\d,]*\d[\d\s.'’]*,\d{1,3}(\.\d+)?\s*(\p{Sc}|[A-Z]{3}|р(уб)?\.?)?$/iu;

/** A delimiter inside an unquoted cell moves every later cell into the wrong column. */
function misfit(cells: string[], { names, delimiter }: Header): string | undefined {
  const width = names.findLastIndex(Boolean) + 1;
  if (cells.length <= width) return undefined;
  const stray = cells.slice(width).find(Boolean);
  const amountAt = names.indexOf("amount");
  const joined = cells.slice(amountAt, amountAt + 2).join(delimiter);
  // With an empty last cell, nothing is pushed past the header but what looks like a trailing delimiter.
  if ((stray || cells.length > names.length) && SPLIT_AMOUNT.test(joined)) {
    return `There are more cells than columns, and ${quoted(joined)} may be one amount. If it is, put it in quotes.`;
  }
  return stray && `${quoted(stray)} is past the last column. Name its column, or quote the cell that it is part of.`;
}
