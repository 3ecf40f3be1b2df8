import { expect, onTestFinished, test } from "vitest";
import { systemHost } from "../../src/base/host.js";
import { claimJobs, ensureJob, finishJobs, LeaseLost } from "../../src/jobs/queue.js";
import { stepCommits } from "../../src/operations/commit-strategy.js";
import { Database } from "../../src/store/database-transactions.js";
import { sqlite } from "../../src/store/sqlite/index.js";
import { databaseFile, openLibrary } from "../support/open-library.js";

test("a step that has lost its lease writes nothing, and those that shared its commit are written once", async () => {
  const file = databaseFile();
  await (await openLibrary({ background: false }, file)).close();
  const database = new Database(sqlite(file), systemHost);
  onTestFinished(() => database.store.close());
  const leases = await database.transact((tx) => {
    for (const key of ["a", "b", "c"]) ensureJob(tx, { queue: "test", key }, 0);
    return claimJobs(tx, "test", { limit: 3 });
  });
  await database.transact((tx) => tx.query("update tillbook_jobs set lease = 'another' where key = 'b'"));
  const transact = stepCommits(database);
  const committed: string[] = [];

  const outcomes = await Promise.allSettled(
    leases.map((lease) =>
      transact(async (tx) => {
        await tx.query("update tillbook_jobs set marks = marks + 1 where key = ?", [lease.key]);
        tx.afterCommit(() => committed.push(lease.key));
        await finishJobs(tx, [{ lease, next: { kind: "done" } }]);
      }),
    ),
  );

  expect(outcomes).toMatchObject([{ status: "fulfilled" }, { reason: expect.any(LeaseLost) }, { status: "fulfilled" }]);
  expect(committed).toEqual(["a", "c"]);
  const jobs = await database.read((tx) =>
    tx.query("select marks from tillbook_jobs where queue = 'test' order by key"),
  );
  expect(jobs.rows).toEqual([{ marks: 1 }, { marks: 0 }, { marks: 1 }]);
});
