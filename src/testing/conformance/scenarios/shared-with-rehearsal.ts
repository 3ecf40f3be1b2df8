import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import type { Refund } from "../../../index.js";
import { formatMoney } from "../../../money/money.js";
import type { Refunder } from "../../../providers/capabilities.js";
import { Disagreement, expectFields, type Fields } from "../expect-fields.js";
import type { OrderFixture } from "../order-fixture.js";
import type { FakeAccount, Subject } from "../provider-under-test.js";
import { UnsupportedScenario } from "../test-account.js";
import { AMOUNT } from "../till-client.js";
import { bodyOrThrow, callOrThrow } from "../till-under-test.js";
import { payInParts } from "./baskets-and-parts.js";

const CAPTURED = 3000;
const PART = 1000;

/** A scenario that needs no more than a test environment offers. `tillbook rehearse` and the conformance suite both play it. */
export interface RehearsedScenario {
  /** Its name in a rehearsal. */
  step: string;
  /** Its name in the conformance suite. */
  name: string;
  /** It is left out for a fake that lacks this control. */
  needs?: keyof FakeAccount;
  /** Why it cannot be played with such a provider at all. */
  whyNotPlayable?(provider: Pick<Subject, "outdatedPages">): string | undefined;
  /** A real provider takes minutes over it. */
  slow?: boolean;
  play(fixture: OrderFixture): Promise<void>;
}

const WHY_PAGES_STAY = {
  ended: undefined,
  refused: "tillbook refuses an outdated page's money once a buyer has approved it, and that takes a browser.",
  payable: "The provider has no way to withdraw a page.",
};

function paidInFull(fixture: OrderFixture): Fields {
  return { "totals.paid": fixture.money(AMOUNT) };
}

async function paidOrder(fixture: OrderFixture, card: "succeeds" | "refund_fails" = "succeeds"): Promise<string> {
  const id = await fixture.pay(card);
  await fixture.expectAgreement(id, paidInFull(fixture));
  return id;
}

function heldAndPaid(fixture: OrderFixture, authorized: number, paid: number): Fields {
  return { "totals.authorized": fixture.money(authorized), "totals.paid": fixture.money(paid) };
}

async function heldOrder(fixture: OrderFixture): Promise<string> {
  const id = await fixture.pay("held");
  await fixture.expectAgreementBothWays(id, heldAndPaid(fixture, AMOUNT, 0));
  return id;
}

/** Waits for the till's capture or release to succeed. Answers with the id that its payment then has. */
function endedHold(fixture: OrderFixture): Promise<string> {
  return fixture.eventually(async () => {
    await fixture.rig.runJobs();
    const payment = (await fixture.order()).payments.find(({ hold }) => hold?.operation);
    const { status, code } = payment?.hold?.operation ?? {};
    const outcome = [status, code].filter(Boolean).join(" with ");
    expectFields("books", { "hold.operation": outcome }, "scenario", { "hold.operation": "succeeded" });
    return payment?.id ?? "";
  });
}

/** Sends a refund of the till's once more, under its own key. The till would not repeat what it knows the end of. */
function sendAgain(fixture: OrderFixture, refund: Refund): ReturnType<Refunder["send"]> {
  const { id, orderId, paymentId, amount, currency } = refund;
  const request = { id, orderId, paymentId, amount, currency, ...fixture.receiptFor(amount) };
  return fixture.context.refunder?.send(request) ?? assert.fail("the source makes no refunds");
}

/** Asks for a refund, which the provider must take up. */
async function sentRefund(fixture: OrderFixture, amount: number, key?: string): Promise<Refund> {
  const { id } = bodyOrThrow("The refund", await fixture.requestRefund(amount, fixture.receiptFor(amount), key));
  await fixture.eventually(async () => {
    await fixture.rig.runJobs();
    const refund = await fixture.refund(id);
    const { providerId, status, code } = refund;
    if (status === "failed" && !providerId) {
      // The books keep only a refusal's code, and it is the words that name a missing permission.
      const answer = await sendAgain(fixture, refund);
      throw new Error(`The refund was refused: ${answer.kind === "declined" ? answer.message : code}`);
    }
    const outcome = providerId ? "made" : [status, code].filter(Boolean).join(" with ");
    expectFields("books", { refund: outcome }, "scenario", { refund: "made" });
  });
  return fixture.refund(id);
}

function oneRefund(fixture: OrderFixture): Fields {
  return {
    "refunds.length": 1,
    "refunds[0].amount": fixture.money(PART),
    "totals.refundable": fixture.money(AMOUNT - PART),
  };
}

/** The page is for the order's amount, and takes money only while the order does. */
async function expectPage(fixture: OrderFixture, url: string): Promise<void> {
  const describe = (page: Fields): string =>
    `${page["page.payable"] ? "open" : "withdrawn"} page for ${page["page.amount"]}`;
  await fixture.eventually(async () => {
    await fixture.rig.runJobs();
    const [order, page] = [await fixture.order(), await fixture.context.account.page(url)];
    const wanted = { "page.amount": formatMoney(order), "page.payable": order.status === "unpaid" };
    const shown = { "page.amount": formatMoney(page), "page.payable": page.payable };
    fixture.seen = { books: describe(wanted), provider: describe(shown) };
    expectFields("books", wanted, "provider", shown);
  });
}

async function openPage(fixture: OrderFixture): Promise<string> {
  const { noPages } = fixture.context.account;
  if (noPages) throw new UnsupportedScenario(noPages);
  return fixture.eventually(
    async () => bodyOrThrow("The checkout", await fixture.checkout(fixture.receiptFor(AMOUNT))).url,
  );
}

export async function expectChargeback(fixture: OrderFixture, id: string): Promise<void> {
  await fixture.awaitProvider(id, "opened the chargeback", ({ disputed }) => disputed > 0);
  await fixture.expectAgreementBothWays(id, { ...paidInFull(fixture), "totals.disputed": fixture.money(AMOUNT) });
  await fixture.expectAnnounced(id, "chargeback");
  await fixture.expectShopState({ cases: "dispute" });
  const { code } = (await fixture.requestRefund(PART)).body;
  expectFields("books", { "refund.code": code ?? null }, "scenario", { "refund.code": "disputed" });
}

export const REHEARSED: RehearsedScenario[] = [
  {
    step: "payment",
    name: "a payment is booked once, with its fee",
    async play(fixture) {
      const id = await fixture.pay("succeeds");
      const fee = await fixture.expectAgreementBothWays(id, paidInFull(fixture));
      const both = `${fixture.seen?.books}, fee ${fee ? formatMoney(fee) : "not shown"}`;
      fixture.seen = { books: both, provider: both };
      await fixture.expectAnnounced(id, "payment");
      await fixture.expectShopState({ status: "paid", "order.paid": 1, cases: null });
      const booked = (await fixture.order()).payments.map((each) =>
        [each.source, each.id, each.status, each.amount].join(" "),
      );
      const wanted = [fixture.sourceName, id, "succeeded", AMOUNT].join(" ");
      expectFields("books", { payments: booked.join(", ") }, "scenario", { payments: wanted });
    },
  },
  {
    step: "decline",
    name: "a declined card books no money, and ships nothing",
    async play(fixture) {
      const id = await fixture.pay("declined");
      await fixture.expectAgreementBothWays(id, { "totals.paid": fixture.money(0) });
      await fixture.expectAnnounced(id, "decline");
      await fixture.expectShopState({ status: "unpaid", "payment.failed": 1, "order.paid": 0, cases: null });
    },
  },
  {
    step: "hold and partial capture",
    name: "a hold ships nothing, and only the part that is captured is booked",
    needs: "captureHold",
    async play(fixture) {
      const held = await heldOrder(fixture);
      await fixture.expectAnnounced(held, "hold");
      await fixture.expectShopState({ "order.paid": 0, cases: null });
      const captured = await fixture.eventually(() => fixture.context.customer.capture(held, CAPTURED));
      await fixture.expectAgreementBothWays(captured, { ...heldAndPaid(fixture, 0, CAPTURED), "refunds.length": 0 });
      await fixture.expectShopState({ status: "underpaid", "order.paid": 0, cases: "underpaid" });
    },
  },
  { step: "part payments", name: "a part opens no case, and the last one ships the order", play: payInParts },
  {
    step: "capture through tillbook",
    name: "a smaller capture through the till lowers the order's amount, and pays it",
    needs: "isHoldCall",
    async play(fixture) {
      const held = await heldOrder(fixture);
      bodyOrThrow("The capture", await fixture.capture(held, { amount: CAPTURED, ...fixture.receiptFor(CAPTURED) }));
      const id = await endedHold(fixture);
      await fixture.expectAgreementBothWays(id, { ...heldAndPaid(fixture, 0, CAPTURED), "refunds.length": 0 });
      await fixture.expectShopState({ status: "paid", "order.paid": 1, "order.part_paid": 0, "case.opened": 0 });
    },
  },
  {
    step: "release through tillbook",
    name: "a release through the till lets the whole hold go",
    needs: "isHoldCall",
    async play(fixture) {
      const held = await heldOrder(fixture);
      bodyOrThrow("The release", await fixture.release(held));
      await fixture.expectAgreementBothWays(await endedHold(fixture), heldAndPaid(fixture, 0, 0));
      await fixture.expectShopState({ status: "unpaid", "payment.canceled": 1, "order.paid": 0, cases: null });
    },
  },
  {
    step: "checkout page",
    name: "a page is for the order's amount, and is given again",
    needs: "pages",
    async play(fixture) {
      await fixture.createOrder({ description: "Rehearsal: чай & <cups>" });
      const url = await openPage(fixture);
      await expectPage(fixture, url);
      expectFields("books", { "page.same": (await openPage(fixture)) === url }, "scenario", { "page.same": true });
    },
  },
  {
    step: "page withdrawal",
    name: "the provider ends the page of a cancelled order",
    needs: "pages",
    whyNotPlayable: ({ outdatedPages = "ended" }) => WHY_PAGES_STAY[outdatedPages],
    async play(fixture) {
      await fixture.createOrder();
      const url = await openPage(fixture);
      await callOrThrow(fixture.rig, "POST", `/v1/orders/${fixture.orderId}/cancel`);
      await expectPage(fixture, url);
    },
  },
  {
    step: "partial refund",
    name: "a partial refund is made under its tag, and its events book nothing more",
    async play(fixture) {
      const id = await paidOrder(fixture);
      await sentRefund(fixture, PART);
      await fixture.expectAgreementBothWays(id, oneRefund(fixture));
      await fixture.expectAnnounced(id, "refund");
      const succeeded = (await fixture.order()).totals.refunded > 0 ? 1 : 0;
      await fixture.expectShopState({ "order.paid": 1, "refund.succeeded": succeeded, cases: null });
    },
  },
  {
    step: "the same refund key again",
    name: "a key makes one refund, at the till and at the provider",
    async play(fixture) {
      const paymentId = await paidOrder(fixture);
      const key = randomUUID();
      const [refund, twin] = await Promise.all([sentRefund(fixture, PART, key), sentRefund(fixture, PART, key)]);
      expectFields("books", { "refund.id": twin.id }, "scenario", { "refund.id": refund.id });
      const again = await fixture.eventually(() => sendAgain(fixture, refund));
      await fixture.expectAgreement(paymentId, oneRefund(fixture));
      const answer = again.kind === "made" ? again.refund.id : again.message;
      expectFields("books", { "refund.providerId": refund.providerId }, "provider", { "refund.providerId": answer });
    },
  },
  {
    step: "failed refund",
    name: "a refund that fails gives its money back to the order, and opens a case",
    slow: true,
    async play(fixture) {
      const id = await paidOrder(fixture, "refund_fails");
      await sentRefund(fixture, PART);
      await fixture.awaitProvider(id, "failed the refund", ({ refunds }) => refunds[0]?.status === "failed");
      await fixture.expectAgreementBothWays(id, { "refunds.length": 1, "totals.refundable": fixture.money(AMOUNT) });
      await fixture.expectAnnounced(id, "failed_refund");
      await fixture.expectShopState({ status: "paid", "refund.failed": 1, cases: "refund_failed" });
    },
  },
  {
    step: "chargeback",
    name: "a chargeback holds the money and stops refunds",
    needs: "openChargeback",
    slow: true,
    play: async (fixture) => expectChargeback(fixture, await fixture.pay("charged_back")),
  },
  {
    step: "sweep",
    name: "a sweep finds a payment that nothing announced",
    async play(fixture) {
      const { account, sweep } = fixture.context;
      const id = await fixture.pay("succeeds");
      await fixture.expectAgreement(id, paidInFull(fixture), sweep).catch(async (error: unknown) => {
        const unlisted = error instanceof Disagreement && (await fixture.order()).payments.length === 0;
        throw unlisted && account.listsLate ? new UnsupportedScenario(account.listsLate) : error;
      });
      await fixture.expectShopState({ status: "paid", "order.paid": 1 });
    },
  },
];
