import type { ApiFlags } from "../api.js";
import { Failure, NO } from "../failure.js";
import { readOrders } from "../import/orders.js";
import { type Problem, quoted } from "../import/problem.js";
import { sendOrders } from "../import/send.js";
import { contentsOf, describeSummary, describeUnfulfilled, type Summary } from "../import/summary.js";
import { readText } from "../import/text.js";
import { print, printData } from "../output.js";

interface ImportFlags extends ApiFlags {
  dryRun?: boolean;
  encoding: string;
  decimal?: keyof typeof MARKS;
}

const MARKS = { point: ".", comma: "," } as const;
const MAX_PROBLEMS_SHOWN = 50;

export async function importOrders(flags: ImportFlags, path: string): Promise<void> {
  const { dryRun = false, encoding, decimal } = flags;
  const file = readOrders(await readText(path, encoding), decimal && MARKS[decimal]);
  const { repeats, ignoredColumns } = file;
  if (ignoredColumns.length > 0) print([`Ignored columns: ${ignoredColumns.map(quoted).join(", ")}`], process.stderr);

  // Also when some rows are bad, so that one run names everything that is to be put right.
  const orders = Array.from(file.orders.values(), ({ order }) => order);
  const plan = await sendOrders(flags, orders, true);
  const problems = file.problems.concat(
    plan.conflicts.map(({ id, detail }) => ({
      line: file.orders.get(id)?.line ?? 0,
      cause: `id ${quoted(id)}: ${detail}`,
    })),
  );
  if (problems.length > 0) refuseFile(flags, problems);
  if (orders.length === 0) throw new Failure(NO, "The file has a header and no orders.");

  const contents = contentsOf(orders);
  print([describeUnfulfilled(contents)], process.stderr);
  const { conflicts: _, ...report } = dryRun ? plan : await sendOrders(flags, orders, false);
  printData<Summary>(flags, { ok: true, dryRun, ...contents, ...report, repeats, ignoredColumns }, describeSummary);
}

function refuseFile(flags: ImportFlags, all: Problem[]): never {
  const problems = all.sort((one, other) => one.line - other.line).slice(0, MAX_PROBLEMS_SHOWN);
  if (flags.json) printData(flags, { ok: false, problemCount: all.length, problems }, () => []);
  print(
    problems.map(({ line, cause }) => `line ${line}: ${cause}`),
    process.stderr,
  );
  const count = all.length === 1 ? "1 problem" : `${all.length} problems`;
  const shown = all.length > problems.length ? `; the first ${problems.length} are shown` : "";
  throw new Failure(NO, `Nothing was imported. The file has ${count}${shown}.`);
}
