import type * as z from "zod";
import { refuse } from "../../base/errors.js";
import { type ImportedOrder, importedOrderSchema } from "../../books/orders.js";
import type { DecimalMark } from "../../money/typed.js";
import { amountReader, type ReadAmount } from "./amounts.js";
import { type Cell, isMissing, readFulfilled, readId } from "./cells.js";
import { COLUMNS, type Column } from "./header.js";
import { type Problem, quoted } from "./problem.js";
import { type Row, readTable } from "./table.js";

export interface OrderFile {
  /** The good rows by id, each once, in the file's order. */
  orders: Map<string, { line: number; order: ImportedOrder }>;
  /** Rows that say again what an earlier one says. */
  repeats: number;
  problems: Problem[];
  ignoredColumns: string[];
}

export function readOrders(text: string, decimalMark?: DecimalMark): OrderFile {
  const { rows, problems, ignoredColumns } = readTable(text);
  const readAmount = amountReader(rows, decimalMark);
  const file: OrderFile = { orders: new Map(), repeats: 0, problems, ignoredColumns };
  for (const row of rows) {
    const { line } = row;
    const order = readOrder(row, readAmount, problems);
    if (!order) continue;
    const first = file.orders.get(order.id);
    if (!first) {
      file.orders.set(order.id, { line, order });
      continue;
    }
    const differing = COLUMNS.filter((column) => first.order[column] !== order[column]).join(" and ");
    if (!differing) file.repeats += 1;
    else
      problems.push({
        line,
        cause: `id ${quoted(order.id)} is also on line ${first.line}, with another ${differing}.`,
      });
  }
  return file;
}

const FIELDS = importedOrderSchema.shape;

/** Adds a problem for each bad cell. */
function readOrder(row: Row, readAmount: ReadAmount, problems: Problem[]): ImportedOrder | undefined {
  const earlier = problems.length;
  const take = <Value>(column: Column, cell: Cell<Value>): Value | undefined => {
    if (cell.ok) return cell.value;
    const cause = row[column] ? `${column} ${quoted(row[column])}: ${cell.detail}` : `${column} is empty.`;
    problems.push({ line: row.line, cause });
    return undefined;
  };
  const id = take("id", fitting(FIELDS.id, readId(isMissing(row.id) ? "" : row.id)));
  const currency = take("currency", fitting(FIELDS.currency, { ok: true, value: row.currency }));
  const amount = currency === undefined ? undefined : take("amount", readAmount(row.amount, currency));
  const fulfilled = take("fulfilled", readFulfilled(row.fulfilled));
  const customer = isMissing(row.customer)
    ? undefined
    : take("customer", fitting(FIELDS.customer, readId(row.customer)));
  const description = isMissing(row.description)
    ? undefined
    : take("description", fitting(FIELDS.description, { ok: true, value: row.description }));
  return problems.length > earlier
    ? undefined
    : ({ id, amount, currency, fulfilled, customer, description } as ImportedOrder);
}

/** Holds a cell to the API's own rule, so that the server refuses nothing that has no line to its name. */
function fitting<Value>(schema: z.ZodType<Value>, cell: Cell<string>): Cell<Value> {
  if (!cell.ok) return cell;
  const result = schema.safeParse(cell.value);
  return result.success
    ? { ok: true, value: result.data }
    : refuse("invalid", `It ${result.error.issues[0]?.message}.`);
}
