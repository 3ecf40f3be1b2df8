import { quoted } from "../../store/bulk.js";
import type { SqlValue } from "../../store/store.js";
import type { Tx } from "../../store/tx.js";
import { type BackupLine, type Definition, toCell } from "./format.js";

const PAGE_ROWS = 1000;
const PAGE_BYTES = 512 * 1024;

type Row = Record<string, SqlValue>;
export type RowsLine = Extract<BackupLine, { kind: "rows" }>;

/** Whatever tillbook's migrations have made, so that a new table needs no change here. */
export async function readDefinitions(tx: Tx): Promise<Definition[]> {
  const { rows } = await tx.query<Definition>(
    "select type, name, sql from sqlite_master where tbl_name glob 'tillbook_*' and sql is not null order by name",
  );
  return rows;
}

/** Pages through one table in the order of its key. It can go on in a later transaction. */
export class TableReader {
  private after: SqlValue[] = [];

  private constructor(
    readonly table: string,
    private readonly columns: string[],
    private readonly key: string[],
  ) {}

  static async open(tx: Tx, { name, sql }: Definition): Promise<TableReader> {
    const { rows } = await tx.query<{ name: string; pk: number }>("select name, pk from pragma_table_info(?)", [name]);
    const primary = rows.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
    const names = (columns: typeof rows): string[] => columns.map((column) => column.name);
    return new TableReader(name, names(rows), /without rowid\s*$/i.test(sql) ? names(primary) : ["rowid"]);
  }

  /** The next page, if there is one, and whether it reached the table's present end. */
  async next(tx: Tx): Promise<{ line?: RowsLine; done: boolean }> {
    const { table, columns, key } = this;
    // One row can be 2 MB, so the sizes are read first.
    const size = columns.map((name) => `coalesce(length("${name}"), 0)`).join(" + ");
    const sizes = await this.select(tx, `${size} as size`, PAGE_ROWS);
    let count = 0;
    for (let bytes = 0; count < sizes.length && bytes < PAGE_BYTES; count++) bytes += Number(sizes[count]?.size);
    if (count === 0) return { done: true };

    const position = key.map((name, index) => `"${name}" as "key ${index}"`).join(", ");
    const page = await this.select(tx, `${position}, ${quoted(columns)}`, count);
    this.after = key.map((_, index) => page.at(-1)?.[`key ${index}`] ?? null);
    const rows = page.map((row) => columns.map((name) => toCell(row[name] ?? null)));
    return { line: { kind: "rows", table, columns, rows }, done: count === sizes.length && count < PAGE_ROWS };
  }

  private async select(tx: Tx, what: string, limit: number): Promise<Row[]> {
    const { table, key, after } = this;
    const where = after.length > 0 ? `where (${quoted(key)}) > (${after.map(() => "?").join(", ")})` : "";
    const sql = `select ${what} from "${table}" ${where} order by ${quoted(key)} limit cast(? as integer)`;
    return (await tx.query<Row>(sql, [...after, limit])).rows;
  }
}
