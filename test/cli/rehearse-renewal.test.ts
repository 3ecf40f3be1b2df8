import { describe, test } from "vitest";
import type { Call, FakeStripe } from "../../src/testing/index.js";
import { exceptionsIn, reportIn, stripeAccount } from "./rehearsal-support.js";

const REHEARSE = ["rehearse", "--json"];
const CLOCKS = "/v1/test_helpers/test_clocks";

/** How many clocks were made, and how many deleted. */
function clocksOf({ events }: FakeStripe): number[] {
  return ["created", "deleted"].map(
    (what) => events.filter(({ type }) => type === `test_helpers.test_clock.${what}`).length,
  );
}

describe.concurrent("the renewal on a test clock", () => {
  test("survives lost replies and unlisted events, makes each thing once, and cleans up", async (context) => {
    const { fake, env, space } = await stripeAccount(context);
    for (const path of [CLOCKS, "/v1/subscriptions"]) fake.faults.loseReply({ method: "POST", path });
    fake.faults.loseReply({ method: "DELETE" });
    const ofRenewal = ({ path, query }: Call): boolean =>
      path === "/v1/events" && query.includes("invoice.paid") && !query.includes("invoice.voided");
    const body = { object: "list", data: [], has_more: false };
    fake.faults.fail({ status: 200, body, where: ofRenewal, times: Infinity });
    const outcome = await space.run([...REHEARSE, "--wait", "3s"], env);

    const { steps, leftovers } = reportIn(outcome);
    context.expect([steps.find(({ step }) => step === "renewal")?.result, leftovers]).toEqual(["agreed", []]);
    const invoices = [{ collected: 4900 }, { collected: 4900 }];
    context
      .expect(fake.subscriptions.all().map((one) => fake.subscriptions.truth(one)))
      .toMatchObject([{ status: "canceled", invoices }]);
    context.expect(clocksOf(fake)).toEqual([1, 1]);
    context.expect(fake.calls.filter(({ body }) => body === "active=false")).toHaveLength(1);
  });

  test("is skipped for a key without a permission, which is named, and leaves no clock", async (context) => {
    const { fake, env, space } = await stripeAccount(context);
    fake.settings.deniedPermissions = ["rak_subscription_read"];
    const outcome = await space.run(REHEARSE, env);

    context.expect(exceptionsIn(reportIn(outcome))).toEqual({ renewal: "skipped" });
    context.expect(outcome.stdout).toContain("The key lacks rak_subscription_write.");
    context.expect([outcome.status, clocksOf(fake)]).toEqual([0, [1, 1]]);
  });
});
