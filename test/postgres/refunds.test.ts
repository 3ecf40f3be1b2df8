import { describe, expect, type TestContext, test } from "vitest";
import { READING, sendsTo } from "../behaviour/refunding/client.js";
import { workspace } from "../cli/support.js";
import { payOrder, servedStripe } from "../refunds/support.js";
import { CAN_START_POSTGRES } from "../support/postgres-available.js";
import { PATIENCE, privateServer } from "./support.js";

describe.skipIf(!CAN_START_POSTGRES)("refunds over two serve nodes", { timeout: 60_000 }, () => {
  const emptyDatabase = privateServer();

  async function twoNodes(context: TestContext) {
    const { fake, serve } = await servedStripe(workspace(context), context.onTestFinished);
    const { url } = await emptyDatabase();
    const [{ admin: first }, { admin: second }] = await Promise.all([serve(url), serve(url)]);
    const payment = await payOrder(fake, first);
    const totals = async () => (await second.order()).totals;
    return { fake, first, second, payment, totals, either: (n: number) => (n % 2 ? first : second) };
  }

  test("50 requests at once never refund, or ask the provider for, more than was paid", async (context) => {
    const { fake, payment, totals, either } = await twoNodes(context);
    const answers = await Promise.all(Array.from({ length: 50 }, (_, n) => either(n).ask({ amount: 300 })));

    const taken = answers.filter(({ status }) => status === 201);
    expect(taken).toHaveLength(16);
    const refused = answers.filter(({ status }) => status !== 201);
    expect(refused).toMatchObject(Array(34).fill({ status: 422, body: { code: "exceeds_refundable" } }));
    await expect.poll(totals, PATIENCE).toMatchObject({ refunded: 4800, refundPending: 0, refundable: 100 });
    const sent = sendsTo(fake).map(({ key, form }) => `${key} ${form.amount}`);
    expect(sent.sort()).toEqual(taken.map(({ body }) => `${body.id} 300`).sort());
    expect(fake.totals(payment).refunded).toBe(4800);
  });

  test("50 requests at once with one key make one refund", async (context) => {
    const { fake, first, totals, either } = await twoNodes(context);
    const answers = await Promise.all(Array.from({ length: 50 }, (_, n) => either(n).ask({}, "k")));

    expect(answers.map(({ status }) => status).sort()).toEqual([...Array(49).fill(200), 201]);
    expect(new Set(answers.map(({ body }) => body.id))).toEqual(new Set([(await first.onlyRefund()).id]));
    await expect.poll(totals, PATIENCE).toMatchObject({ refunded: 1000, refundPending: 0 });
    expect(sendsTo(fake)).toHaveLength(1);
  });

  test("a key revoked on one node is refused at once on the other, even in mid-refund", async (context) => {
    const { fake, first, second } = await twoNodes(context);
    const clerk = (await first.hire("finance")).beside(second);
    const gate = fake.faults.hold({ ...READING, times: Infinity });
    const asked = clerk.refund();
    await expect.poll(async () => (await first.order()).refunds, PATIENCE).toMatchObject([{ status: "queued" }]);
    await gate.reached;

    await first.revoke(clerk);
    expect(await clerk.ask()).toMatchObject({ status: 401 });
    gate.open();
    await asked;
    await expect
      .poll(() => first.onlyRefund(), PATIENCE)
      .toMatchObject({ status: "refused", code: "authority_revoked" });
    expect(sendsTo(fake)).toEqual([]);
  });
});
