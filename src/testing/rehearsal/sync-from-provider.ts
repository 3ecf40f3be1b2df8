import type { Ruling } from "../../inbox/verdict.js";
import type { TestAccount } from "../conformance/test-account.js";
import type { TillClient } from "../conformance/till-client.js";
import { bodyOrThrow, callOrThrow, type Rig, sweepStatus } from "../conformance/till-under-test.js";

// How a till with no public URL learns what has happened in a test environment.

/** By the provider's own events where they can be listed, and otherwise as a return page would tell it. */
export async function deliverEvents(till: TillClient, account: TestAccount, paymentId: string): Promise<void> {
  if (!account.deliveries) return void bodyOrThrow("The sync", await till.sync(paymentId));
  await deliver(till, await account.deliveries(paymentId));
}

export async function deliver(till: TillClient, deliveries: Request[]): Promise<void> {
  for (const delivery of deliveries) {
    const init = { method: "POST", headers: delivery.headers, body: await delivery.arrayBuffer() };
    const answer = await till.rig.fetch(`/webhooks/${till.sourceName}`, init);
    const { verdict, detail } = (await answer.json()) as Ruling;
    if (!answer.ok || verdict === "foreign" || verdict === "wrong_mode")
      throw new Error(`One of the provider's events was judged ${[verdict, detail].filter(Boolean).join(": ")}.`);
  }
}

export async function sweep(rig: Rig, sourceName: string): Promise<void> {
  if ((await sweepStatus(rig, sourceName)).state === "idle") await callOrThrow(rig, "POST", "/v1/reconcile", {});
  await rig.runJobs();
}
