import { writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { expect, type TestContext, test } from "vitest";
import { emptyImportReport } from "../../src/books/order-import.js";
import { listAll, SETTINGS, workspace } from "./support.js";

const HEADER = "id,amount,currency,fulfilled,description\n";
const rows = (count: number, description = "") =>
  Array.from({ length: count }, (_, id) => `A-${id},49.00,USD,true,${description}\n`).join("");

async function running(context: TestContext) {
  const space = workspace(context);
  const { url } = await space.serve();
  const run = (line: string, input = "") => space.run(line.split(" "), { ...SETTINGS, TILLBOOK_URL: url }, input);
  return { space, run, stored: () => listAll<object>(url, "orders") };
}

test("a file of several batches is tried, imported and repeated", async (context) => {
  const { space, run, stored } = await running(context);
  const text = `\ufeff${HEADER.replace("\n", ",Email\n")}${rows(150, "я".repeat(500))}B,"1,234",EUR,no\n`;
  writeFileSync(space.path("orders.csv"), text);

  const dry = await run("orders import orders.csv --dry-run --json");
  expect(JSON.parse(dry.stdout)).toMatchObject({
    dryRun: true,
    created: 151,
    unfulfilled: 1,
    totals: [{ amount: 123_400 }, { currency: "USD", orders: 150, amount: 735_000 }],
  });
  expect(await stored()).toEqual([]);

  expect(await run("orders import orders.csv")).toEqual({
    status: 0,
    stdout: expect.stringMatching(/^created +151\n/),
    stderr: expect.stringMatching(/^Ignored columns: "Email"\n.*Not fulfilled: 1 of 151.*Imported 151 of 151\n$/s),
  });
  expect((await run("orders import -", text)).stdout).toMatch(/^created +0\n.*unchanged +151\n/s);
  expect(await stored()).toHaveLength(151);
});

test("bad rows and conflicts are named by line, up to a limit, and nothing is imported", async (context) => {
  const { run, stored } = await running(context);
  await run("orders create A-1100 --amount 100 --currency USD");

  expect(await run("orders import -", HEADER + rows(1200))).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/line 1102: id "A-1100": .* 1\.00 USD\.\ntillbook: Nothing was imported/),
  });
  const bad = await run("orders import - --json", `${HEADER}B,1,USD,1\n${rows(60).replaceAll("true", "")}`);
  const { problemCount, problems } = JSON.parse(bad.stdout);
  expect([bad.status, problemCount, problems.length, problems[0].line]).toEqual([1, 60, 50, 3]);
  expect(await stored()).toHaveLength(1);
});

test("other encodings need their option, and stored orders that change are named", async (context) => {
  const { space, run, stored } = await running(context);
  await run("orders create A --amount 123 --currency RUB");
  // "да" in windows-1251.
  writeFileSync(space.path("ru.csv"), Buffer.from("id;amount;currency;fulfilled\nA;1,230;RUB;\xe4\xe0\n", "latin1"));

  expect(await run("orders import ru.csv")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--encoding windows-1251"),
  });
  expect((await run("orders import ru.csv --encoding klingon")).status).toBe(2);
  expect((await run("orders import ru.csv --encoding windows-1251 --decimal comma")).stdout).toContain(
    "Fulfilled in the file, and not in tillbook: A.",
  );
  expect(await stored()).toMatchObject([{ fulfilled: true }]);
});

test("an import that breaks off says how far it came", async (context) => {
  const space = workspace(context);
  let written = 0;
  const url = await space.standIn(async (request, response) => {
    const { dryRun, orders } = (await json(request)) as { dryRun: boolean; orders: object[] };
    if (!dryRun && written > 0) return void request.socket.destroy();
    if (!dryRun) written = orders.length;
    response.end(JSON.stringify(emptyImportReport()));
  });
  const { status, stderr } = await space.run(
    ["orders", "import", "-"],
    { ...SETTINGS, TILLBOOK_URL: url },
    HEADER + rows(1500),
  );
  expect([status, stderr]).toEqual([1, expect.stringContaining(`stopped after ${written} of 1500 orders`)]);
});
